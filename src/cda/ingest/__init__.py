"""Files to sources. This package knows no database and resolves no names."""

from cda.ingest.candidates import Candidates, read_candidates, read_names
from cda.ingest.layouts import LAYOUTS
from cda.ingest.reading import Reading, read_frame, read_sources

__all__ = ["LAYOUTS", "Candidates", "Reading", "read_candidates", "read_frame", "read_names", "read_sources"]
