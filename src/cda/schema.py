"""Node kinds, relations and metapaths, each declared once."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from cda.errors import InputError, LimitError

HUMAN = "human"
# miRBase's prefixes, which circRNA IDs use too.
SPECIES_CODES = {
    HUMAN: "hsa",
    "mouse": "mmu",
    "rat": "rno",
    "chicken": "gga",
    "pig": "ssc",
    "cow": "bta",
    "sheep": "oar",
    "dog": "cfa",
    "rabbit": "ocu",
    "macaque": "mml",
    "zebrafish": "dre",
    "fly": "dme",
    "worm": "cel",
    "arabidopsis": "ath",
}


class Kind(StrEnum):
    CIRCRNA = "circrna"
    MIRNA = "mirna"
    DISEASE = "disease"
    GENE = "gene"

    @property
    def word(self) -> str:
        return self.value.replace("rna", "RNA")

    @property
    def title_case(self) -> str:
        return self.word[0].upper() + self.word[1:]

    @property
    def label(self) -> str:
        return f"Cda{self.title_case}"

    @property
    def letter(self) -> str:
        return self.value[0]


KIND_BY_LETTER = {kind.letter: kind for kind in Kind}

# What we write on entities and edges. Any other property is a lab's note, and is left alone.
ENTITY_PROPERTIES = {
    Kind.CIRCRNA: ("name", "aliases", "species", "host_gene", "position", "strand", "length", "junction"),
    Kind.MIRNA: ("name", "aliases", "species", "xrefs"),
    Kind.DISEASE: ("name", "aliases", "xrefs"),
    Kind.GENE: ("name", "aliases", "species", "xrefs"),
}
_PROVENANCE = ("evidence", "pmids", "sources", "unpublished")


@dataclass(frozen=True)
class Relation:
    name: str
    type: str
    start: Kind
    end: Kind
    supplied_by: str
    properties: tuple[str, ...] = _PROVENANCE
    symmetric: bool = False

    def __repr__(self) -> str:
        return self.name


_C, _M, _D, _G = Kind
_ENTRIES = "a circRNA-disease table, such as CircR2Disease's entries"
_MIRNA_TABLE = "CircR2Disease v2's miRNA table"
_VALIDATION = (*_PROVENANCE, "validated", "validated_by")

ASSOCIATED = Relation("associated", "ASSOCIATED_WITH", _C, _D, _ENTRIES, (*_PROVENANCE, "direction"))
NOT_ASSOCIATED = Relation("not_associated", "TESTED_NOT_ASSOCIATED", _C, _D, "a table with an outcome column")
BINDS = Relation("binds", "BINDS", _C, _G, _MIRNA_TABLE)
SPONGES = Relation("sponges", "SPONGES", _C, _M, f"{_MIRNA_TABLE} or a circRNA-miRNA pair list", _VALIDATION)
MIRNA_IN_DISEASE = Relation("mirna_in_disease", "IMPLICATED_IN", _M, _D, f"{_MIRNA_TABLE} or HMDD")
GENE_IN_DISEASE = Relation("gene_in_disease", "IMPLICATED_IN", _G, _D, f"DisGeNET or {_MIRNA_TABLE}")
SHARES_GENES = Relation(
    "shares_genes", "SHARES_GENES_WITH", _D, _D, "DisGeNET", (*_PROVENANCE, "jaccard"), symmetric=True
)
TARGETS = Relation("targets", "TARGETS", _M, _G, f"miRTarBase, TargetScan or {_MIRNA_TABLE}", _VALIDATION)
HOST_GENE = Relation("host_gene", "TRANSCRIBED_FROM", _C, _G, "circBank's catalogue")
SUBCLASS = Relation("subclass", "SUBCLASS_OF", _D, _D, "Disease Ontology or Mondo")

RELATIONS = (
    ASSOCIATED,
    NOT_ASSOCIATED,
    BINDS,
    SPONGES,
    MIRNA_IN_DISEASE,
    GENE_IN_DISEASE,
    SHARES_GENES,
    TARGETS,
    HOST_GENE,
    SUBCLASS,
)


def prediction_type(model: str) -> str:
    return "PREDICTED_BY_" + model.upper().replace("-", "_")


@dataclass(frozen=True)
class Step:
    """One edge of a walk, along the relation or against it."""

    relation: Relation
    forward: bool


_STEPS = {
    letters: Step(relation, forward)
    for relation in (ASSOCIATED, SPONGES, MIRNA_IN_DISEASE, GENE_IN_DISEASE, SHARES_GENES, TARGETS, HOST_GENE)
    for letters, forward in (
        (relation.end.letter + relation.start.letter, False),
        (relation.start.letter + relation.end.letter, True),
    )
}
MAX_METAPATH_NODES = 9


def steps(letters: str) -> tuple[Step, ...]:
    """The edges of a walk such as `cmd`. A symmetric relation is always walked forward."""
    return tuple(_STEPS[here + there] for here, there in pairwise(letters))


@dataclass(frozen=True)
class Metapath:
    """Node kinds by their first letters. Instances are walks, and end at the node that they describe."""

    letters: str

    def __post_init__(self) -> None:
        if len(self.letters) > MAX_METAPATH_NODES:
            raise LimitError(f"A metapath may have at most {MAX_METAPATH_NODES} letters.")
        if len(self.letters) < 2 or not set(self.letters) <= KIND_BY_LETTER.keys():
            raise InputError(
                f"'{self.letters}' is not a metapath. Use 'all', or two or more of the letters "
                "c (circRNA), m (miRNA), d (disease) and g (gene), as in cmc."
            )
        for here, there in pairwise(self.letters):
            if here + there not in _STEPS:
                raise InputError(
                    f"Metapath '{self.letters}' has the step {here}{there}, which no relationship makes. "
                    f"The steps are {', '.join(sorted(_STEPS))}."
                )
        if self.target not in (Kind.CIRCRNA, Kind.DISEASE):
            raise InputError(f"Metapath '{self.letters}' must end in c or d, the nodes that are scored.")

    def __str__(self) -> str:
        return self.letters

    @property
    def target(self) -> Kind:
        return KIND_BY_LETTER[self.letters[-1]]

    @property
    def pivot(self) -> int:
        """The position at which instances are cut in two."""
        return (len(self.letters) - 1) // 2

    @property
    def left(self) -> str:
        """The half from the first node to the pivot; a single letter if the metapath has one edge."""
        return self.letters[: self.pivot + 1]

    @property
    def right(self) -> str:
        """The half from the target back to the pivot, so a symmetric metapath's halves are equal."""
        return self.letters[self.pivot :][::-1]


PAPER_METAPATHS = tuple(Metapath(letters) for letters in ("cdc", "cmc", "cmdmc", "dcd", "dmd", "dd"))


def parse_metapaths(names: str | Iterable[str]) -> tuple[Metapath, ...]:
    """Read `all`, `cmc,cdc` or `C-M-C`. The order given does not matter, so it cannot change a result."""
    text = names if isinstance(names, str) else ",".join(names)
    found: set[Metapath] = set()
    for word in text.lower().replace("-", "").replace(",", " ").split() or [""]:
        found.update(PAPER_METAPATHS if word == "all" else [Metapath(word)])
    own = sorted(found - set(PAPER_METAPATHS), key=str)
    return (*(metapath for metapath in PAPER_METAPATHS if metapath in found), *own)
