"""Where the public files are. They are read in place and never copied into the repository."""

import os
from pathlib import Path

DATA = Path(os.environ.get("CDA_TEST_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))
