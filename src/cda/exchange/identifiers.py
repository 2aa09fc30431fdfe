"""Identifiers as other graphs spell them."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from cda.schema import Kind


@dataclass(frozen=True)
class Namespace:
    prefix: str
    kind: Kind
    local: str  # a pattern for what follows the prefix
    address: str
    names: tuple[str, ...]  # as prefixes, properties and sources call it, in letters alone
    exact: bool = True  # false where one identifier may stand for several of our entities

    def curies(self, local: str, bare: bool) -> list[str]:
        """A number that was stored bare has lost its zeros, which some DOIDs have and others lack."""
        padded = self.prefix == "MONDO" or (self.prefix == "DOID" and bare)
        forms = [local.upper()] * (self.prefix != "MONDO") + [local.zfill(7)] * padded
        return [f"{self.prefix}:{form}" for form in dict.fromkeys(forms)]


_OBO, _REGISTRY, _NUMBER = "http://purl.obolibrary.org/obo/", "http://identifiers.org/", r"\d{1,9}"
_ENTREZ = ("ncbigene", "ncbi", "entrez", "entrezgene")
NAMESPACES = (
    Namespace("DOID", Kind.DISEASE, _NUMBER, f"{_OBO}DOID_", ("doid", "do", "diseaseontology")),
    Namespace("MONDO", Kind.DISEASE, _NUMBER, f"{_OBO}MONDO_", ("mondo", "mondogrouped")),
    Namespace("MESH", Kind.DISEASE, r"[cd]\d{6,9}", "http://id.nlm.nih.gov/mesh/", ("mesh", "msh"), False),
    Namespace("UMLS", Kind.DISEASE, r"c\d{7}", f"{_REGISTRY}umls/", ("umls", "umlscui", "cui"), False),
    Namespace("OMIM", Kind.DISEASE, r"\d{6}", f"{_OBO}OMIM_", ("omim", "mim"), False),
    Namespace("NCBIGene", Kind.GENE, _NUMBER, f"{_REGISTRY}ncbigene/", _ENTREZ),
    Namespace("HGNC", Kind.GENE, _NUMBER, f"{_REGISTRY}hgnc/", ("hgnc",)),
    Namespace(
        "miRBase", Kind.MIRNA, r"mi(?:mat)?\d{7}", f"{_REGISTRY}mirbase/", ("mirbase", "mirbasemature")
    ),
)
BY_PREFIX = {each.prefix: each for each in NAMESPACES}
_BY_NAME = {name + suffix: each for each in NAMESPACES for name in each.names for suffix in ("", "id", "ids")}
_SITES = {"ncbi.nlm.nih.gov/gene/": "NCBIGene:", "omim.org/entry/": "OMIM:"}
_PREFIXED = re.compile(
    r"([a-z][a-z_. ]*?) ?[:_/]? ?((?:(?<![a-z])(?:[cd]|mi|mimat))?\d+)", re.IGNORECASE | re.ASCII
)
_ADDRESS_END = re.compile(r"(?:[^/=#]+/(?=(?:[cd]|mi(?:mat)?)?\d+$))?[^/=#]*$", re.IGNORECASE)
_TYPED = re.compile(r"^(?:disease|gene|mirna|circrna)::|^circbase:", re.IGNORECASE)
_NUMBERS = re.compile(r"\d+(?:_\d+)*", re.ASCII)


def letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())


def namespace_named(text: str, kind: Kind) -> Namespace | None:
    """From a property such as `entrez_id` or `disease_doid`, or a source such as `Entrez Gene`."""
    name = letters(text)
    found = _BY_NAME.get(name) or _BY_NAME.get(name.removeprefix(kind.value))
    return found if found and found.kind == kind else None


def unwrapped(value: str) -> str:
    """Without the web address or the node type around it, and the `.0` of a number stored as a float."""
    text = re.sub(r"^(\d+)\.0$", r"\1", _TYPED.sub("", value.strip()))
    if not text.lower().startswith(("http://", "https://")):
        return text
    text = unquote(text)
    for site, prefix in _SITES.items():
        if site in text:
            return prefix + text.partition(site)[2]
    return _ADDRESS_END.findall(text)[0]


def bare_numbers(text: str) -> list[str]:
    """PrimeKG joins the numbers of a group of diseases with underscores."""
    return text.split("_") if _NUMBERS.fullmatch(text) else []


def read_identifier(text: str, kind: Kind) -> tuple[Namespace, str] | None:
    """The namespace and local part of text that tells its own namespace."""
    fitting = [each for each in NAMESPACES if each.kind == kind]
    if text[:1].isalpha():
        # A C with seven digits is UMLS's: MeSH's have six or nine.
        for each in sorted(fitting, key=lambda each: each.prefix == "MESH"):
            if re.fullmatch(each.local, text.lower(), re.ASCII):
                return each, text
    found = _PREFIXED.fullmatch(text)
    named = _BY_NAME.get(letters(found[1])) if found else None
    if found and named and named in fitting and re.fullmatch(named.local, found[2].lower()):
        return named, found[2]
    return None
