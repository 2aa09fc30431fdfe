"""Reading disease names: their normalised form, and the other ways of saying the same words."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, permutations, product

from cda.identity.text import clean

_GREEK = {"\u03b1": "alpha", "\u03b2": "beta", "\u03b3": "gamma", "\u03b4": "delta"}
_FOLDED = str.maketrans(_GREEK | dict.fromkeys(map(chr, range(0x300, 0x370)), ""))
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum() and chr(code) not in "\n+")
_ABBREVIATED = re.compile(r"(?<=[a-z\d]) ?\([a-z]{0,2}[A-Z][A-Za-z\d-]{1,7}\)$| \[unspecific\]$")
_LETTERS, _POSSESSIVE, _NON = map(re.compile, (r"(?:[^\W_]|\+)+", r"'s\b", r"\bnon ?(?=[a-z]{4})"))
_CURIE = re.compile(r"([a-z_]{2,8}?) ?[:_]? ?([cd]?\d{1,9})", re.IGNORECASE | re.ASCII)
_BARE_ID = re.compile(r"(?P<UMLS>C\d{7})|(?P<MESH>[CD]\d{6}(?:\d{3})?)", re.ASCII)
_PREFIXES = {"UMLS_CUI": "UMLS", "MIM": "OMIM", "MSH": "MESH", "DO": "DOID"}
XREF_PREFIXES = ("DOID", "MONDO", "MESH", "UMLS", "OMIM")
_MOST_WORDS = 12

# Words that name the same thing. None is broader than another: carcinoma is not cancer.
_SAME_WORDS = """
    stomach gastric; liver hepatic; kidney renal; lung pulmonary; heart cardiac; brain cerebral;
    skin cutaneous; larynx laryngeal; nasopharynx nasopharyngeal; hypopharynx hypopharyngeal;
    oropharynx oropharyngeal; pharynx pharyngeal; esophagus esophageal; pancreas pancreatic;
    prostate prostatic; ovary ovarian; colon colonic; rectum rectal; anus anal; uterus uterine;
    endometrium endometrial; testis testicular; vulva vulvar; vagina vaginal; penis penile; thymus thymic;
    oral oral_cavity mouth; bladder urinary_bladder; thyroid thyroid_gland; parathyroid parathyroid_gland;
    pituitary pituitary_gland; salivary salivary_gland; disease disorder; tumor neoplasm; disc disk;
    1 i; 2 ii; 3 iii; 4 iv; senile age_related; infection infectious_disease;
    cell_carcinoma cell_cancer; t_lymphoblastic t_cell_lymphoblastic; bedsore pressure_ulcer;
    laryngocarcinoma laryngeal_carcinoma; membranous_nephropathy membranous_glomerulonephritis
"""
_SAME = {
    word: [each for each in group if each != word]
    for group in ([word.replace("_", " ") for word in line.split()] for line in _SAME_WORDS.split(";"))
    for word in group
}
_WORD = re.compile(rf"(?:{'|'.join(phrase for phrase in _SAME if ' ' in phrase)})\b|\S+")
_AMERICAN = {"tumour": "tumor", "aemi": "emi", "haem": "hem", "oesoph": "esoph", "oedema": "edema"}
_AMERICAN |= {"paedia": "pedia", "coeliac": "celiac", "foetal": "fetal", "rrhoea": "rrhea"}
_BRITISH = re.compile("|".join(_AMERICAN))
_PLAIN = {word: min([word, *others], key=lambda each: (len(each), each)) for word, others in _SAME.items()}

# Those that papers on circRNAs use, with the one meaning that they have there.
ABBREVIATIONS = {
    "aml": "acute myeloid leukemia",
    "ccrcc": "clear cell renal cell carcinoma",
    "cll": "chronic lymphocytic leukemia",
    "cml": "chronic myeloid leukemia",
    "copd": "chronic obstructive pulmonary disease",
    "crc": "colorectal cancer",
    "dlbcl": "diffuse large B-cell lymphoma",
    "escc": "esophageal squamous cell carcinoma",
    "gbm": "glioblastoma",
    "gdm": "gestational diabetes",
    "hcc": "hepatocellular carcinoma",
    "hnscc": "head and neck squamous cell carcinoma",
    "luad": "lung adenocarcinoma",
    "lusc": "lung squamous cell carcinoma",
    "nafld": "non-alcoholic fatty liver disease",
    "npc": "nasopharyngeal carcinoma",
    "nsclc": "non-small cell lung carcinoma",
    "oscc": "oral squamous cell carcinoma",
    "pcos": "polycystic ovary syndrome",
    "pdac": "pancreatic ductal adenocarcinoma",
    "ptc": "papillary thyroid carcinoma",
    "rcc": "renal cell carcinoma",
    "sclc": "small cell lung carcinoma",
    "sle": "systemic lupus erythematosus",
    "t1dm": "type 1 diabetes mellitus",
    "t2dm": "type 2 diabetes mellitus",
    "tnbc": "triple negative breast cancer",
}


def _fold(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKD", text.lower()).translate(_FOLDED)


def keys_of(names: list[str]) -> list[bytes]:
    """Letters and digits alone. One pass over all the names, since an ontology has 140,000."""
    lines = [name if name.isascii() and "\n" not in name else _fold(clean(name)) for name in names]
    text = "\n".join(lines).encode(errors="replace").lower().replace(b"'s", b"")
    return text.translate(None, _PUNCTUATION).split(b"\n") if names else []


def _without_abbreviation(name: str) -> str:
    name = clean(name)
    return _ABBREVIATED.sub("", name) if name.endswith((")", "]")) else name


@lru_cache(maxsize=1 << 16)
def normal_disease(name: str) -> str:
    """The ID of a name that no ontology knows."""
    words = _fold(_without_abbreviation(name)).lower()
    words = " ".join(_LETTERS.findall(_POSSESSIVE.sub("", words) if "'" in words else words))
    return _NON.sub("non-", words) if "non" in words else words


@lru_cache(maxsize=1 << 16)
def read_curie(text: str) -> str | None:
    """umls:C0019202, C0019202, MIM100050 and DOID_684, as the ontologies write them."""
    if bare := _BARE_ID.fullmatch(text.strip().upper()):
        return f"{bare.lastgroup}:{bare[0]}"
    if (found := _CURIE.fullmatch(text.strip())) is None:
        return None
    prefix = _PREFIXES.get(found[1].upper(), found[1].upper())
    return f"{prefix}:{found[2].upper()}" if prefix in XREF_PREFIXES else None


def word_orders(name: str) -> list[str]:
    """MeSH and OMIM put the noun first: "Leukemia, Myeloid, Acute". The likeliest reading leads."""
    if not 0 < name.count(", ") <= 3:
        return [normal_disease(name)]
    head, *rest = (normal_disease(part) for part in name.split(", "))
    orders = [[*order, head] for order in permutations(reversed(rest))]
    return [
        normal_disease(name),
        *map(" ".join, [*orders, [rest[0], head, *rest[1:]], [rest[-1], head, *rest[:-1]]]),
    ]


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return (
        word[:-1] if word.endswith("s") and not word.endswith(("ss", "is", "us")) and len(word) > 4 else word
    )


def _parts(words: str) -> list[str]:
    return _WORD.findall(_BRITISH.sub(lambda found: _AMERICAN[found[0]], words))


def plain_words(words: str) -> list[str]:
    """A normalised name's words, such that all its rewordings have the same."""
    parts = _parts(words)
    return [
        word for part in (*parts[:-1], *map(_singular, parts[-1:])) for word in _PLAIN.get(part, part).split()
    ]


def rewordings(words: str) -> Iterator[str]:
    """The same normalised name in American spelling, in the singular and with equivalent words."""
    parts = _parts(words)
    if 0 < len(parts) <= _MOST_WORDS:
        choices = [[part, *_SAME.get(part, ())] for part in parts]
        if (singular := _singular(parts[-1])) != parts[-1]:
            choices[-1] += [singular, *_SAME.get(singular, ())]
        yield from map(" ".join, islice(product(*choices), 64))
        if len(parts) == 2 and parts[1] in ("cancer", "carcinoma"):
            yield from (f"{parts[1]} of {site}" for site in choices[0])
