"""Names to IDs, and the graph that follows from them: a pure function of the tables."""

from cda.identity.answers import answers
from cda.identity.circrna_names import is_human_circrna
from cda.identity.hierarchy import Hierarchy
from cda.identity.identity import Identity

__all__ = ["Hierarchy", "Identity", "answers", "is_human_circrna"]
