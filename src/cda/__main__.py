from cda.cli import main

main()
