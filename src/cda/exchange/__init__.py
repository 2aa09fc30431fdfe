"""Other graphs and other tools: matching a lab's nodes, export formats and the dump file. No database."""
