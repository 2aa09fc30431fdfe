"""What each feature means, and where in the model it counts."""

from dataclasses import dataclass
from enum import Flag, auto


class Stage(Flag):
    PROFILE = auto()  # which unstudied circRNA a disease's next paper is about
    RECORD = auto()  # which studied one
    DISEASE = auto()  # which disease a circRNA's next paper is about


@dataclass(frozen=True)
class Feature:
    """Columns named NAME:DETAIL belong to feature NAME, and are shown as one with it."""

    stages: Stage
    description: str
    rising: bool = True  # more of it never lowers a score, however little there is to learn from
    prior: float = 0.0  # the weight that its first column shrinks towards


_PROFILE, _RECORD, _DISEASE = Stage
_BOTH = _PROFILE | _RECORD
FEATURES = {
    "on_array": Feature(_PROFILE, "The Arraystar array has a probe for it (1 yes, 0 no)"),
    "samples": Feature(_PROFILE, "circBase samples in which it was seen; which ones also counts", False),
    "expression": Feature(_PROFILE, "Its expression, from 0 (lowest or not measured) to 1 (highest)", False),
    "length": Feature(_PROFILE, "Spliced length in bases; a typical one where it is unknown", False),
    "flanks": Feature(
        _PROFILE, "Kilobases to the nearest splice site upstream; downstream also counts", False
    ),
    "isoforms_ahead": Feature(_PROFILE, "circRNAs of its host gene that are detected more widely", False),
    "host_diseases": Feature(_PROFILE, "Diseases in which its host gene is implicated"),
    "host_mirnas": Feature(_PROFILE, "miRNAs shown to target its host gene"),
    "host_in_disease": Feature(_BOTH, "Its host gene is implicated in this disease (1 yes, 0 no)"),
    "siblings": Feature(_BOTH, "Other circRNAs of its host gene that have a disease"),
    "siblings_in_disease": Feature(_BOTH, "Other circRNAs of its host gene reported in this disease"),
    "papers": Feature(_RECORD, "Its papers, each shared among the associations that it reports", prior=0.5),
    "uncatalogued": Feature(
        _RECORD,
        "Studied under a name that the catalogue lacks, so its traits are unknown (1 yes, 0 no)",
        False,
    ),
    "related_diseases": Feature(_RECORD, "Closeness in the ontology to its known diseases (1 is usual)"),
    "similar_names": Feature(_RECORD, "Words shared with the names of its known diseases (1 is usual)"),
    "similar_diseases": Feature(_RECORD, "Genes or symptoms shared with its known diseases (1 is usual)"),
    "shared_circrnas": Feature(_RECORD, "circRNAs shared with its known diseases (1 is usual)"),
    "disease_circrnas": Feature(_RECORD | _DISEASE, "circRNAs already reported in this disease", False),
    "disease_papers": Feature(_DISEASE, "circRNA papers on this disease; later ones count more", prior=0.5),
}


def feature_of(column: str) -> str:
    return column.partition(":")[0]
