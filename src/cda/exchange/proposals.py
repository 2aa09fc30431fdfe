"""Which of a lab's labels and properties are worth trying."""

import re
import shlex

from cda.exchange.identifiers import letters, namespace_named
from cda.exchange.matching import Rule
from cda.schema import Kind

_LABEL_WORDS = {
    Kind.CIRCRNA: ("circrna", "circularrna"),
    Kind.MIRNA: ("mirna", "microrna"),
    Kind.DISEASE: ("disease", "disorder"),
    Kind.GENE: ("gene", "geneprotein"),
}
_IDENTIFYING = re.compile(
    r"(?:ids?|identifiers?|curie|iri|uri|accession|code|name|label|symbol|xrefs?|synonyms?|alias(?:es)?)$"
)


def kind_of_label(label: str) -> Kind | None:
    """As in `Disease`, `gene__protein`, `biolink:MicroRNA` or `LabGenes`."""
    name = letters(label).removesuffix("s")
    return next((kind for kind, words in _LABEL_WORDS.items() if name.endswith(words)), None)


def may_identify(property: str, kind: Kind) -> bool:
    name = letters(property)
    return bool(_IDENTIFYING.search(name) or namespace_named(name, kind) or name in _LABEL_WORDS[kind])


def command(rule: Rule) -> str:
    return shlex.join(
        ["cda", "link", "--label", rule.label, "--property", rule.property, "--kind", rule.kind]
    )
