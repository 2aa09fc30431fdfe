import gzip
import random

import liftover
import pytest

from cda import schema
from cda.identity.positions import Chain, Position
from cda.ingest import read_sources
from tests.identity.worlds import identity, ids
from tests.realdata import DATA

pytestmark = pytest.mark.realdata
ENTRIES = "circr2disease-v2/The circRNA-disease entries.xlsx"
CHAIN = "liftover/hg38ToHg19.over.chain.gz"
REFERENCES = ["circbank", "arraystar", "circbase/hg19_circID_to_name.txt", "disease-ontology", "mondo", CHAIN]


def read(*names, **options):
    return [each.source for each in read_sources([DATA / name for name in names], **options)]


@pytest.fixture(scope="module")
def known():
    return identity(*read(ENTRIES, *REFERENCES))


def test_coverage_of_circr2disease(known):
    graph = known.derive()
    mentions, rows = graph.mentions, graph.mentions["evidence"].nunique()

    def share(chosen):
        return mentions.loc[chosen, "evidence"].nunique() / rows

    is_term = mentions["id"].str.match("DOID:|MONDO:")
    assert rows == 3854
    assert share(mentions["id"].str.fullmatch(r"hsa_circ_\d{7}")) >= 0.85
    assert share(is_term) >= 0.94
    assert share(is_term | mentions["id"].isin(graph.edges[schema.SUBCLASS]["start"].tolist())) >= 0.97


def test_well_known_names(known):
    hipk3 = ["circHIPK3", "circ-0000284", "circRNA_100782", "chr11:33307959|33309057"]
    assert set(ids(known, "circrna", *hipk3)) == {"hsa_circ_0000284"}
    assert ids(known, "circrna", "chr11:33286412-33287511", build="hg38") == ["hsa_circ_0000284"]
    six_digits = ["hsa_circ_001937", "hsa_circRNA_000654", "hsa_circ_000654", "ciRS-7"]
    assert ids(known, "circrna", *six_digits) == [
        f"hsa_circ_000{n}" for n in ("0700", "0654", "0960", "1946")
    ]


def test_the_ontologies_own_slips_are_not_followed(known):
    expected = {
        "gastric cancer": "stomach cancer",
        "Gastric carcinoma": "stomach carcinoma",
        "Diabetes Mellitus, Type 2": "type 2 diabetes mellitus",
        "Lymphoma, Non-Hodgkin": "non-Hodgkin lymphoma",
        "Prostate Neoplasms": "prostate cancer",
        "chronic hepatitis B": "chronic hepatitis B virus infection",
        "NSCLC": "lung non-small cell carcinoma",
        "Insulin resistance": "Insulin resistance",
        "Scar": "Scar",
    }
    assert known.resolve("disease", expected)["name"].tolist() == list(expected.values())


def test_lifting_agrees_with_the_liftover_package():
    ours, theirs = (
        Chain(gzip.decompress((DATA / CHAIN).read_bytes()).decode()),
        liftover.ChainFile(str(DATA / CHAIN)),
    )
    chance, lifted = random.Random(0), 0
    for chrom, base in ((f"chr{chance.randint(1, 22)}", chance.randrange(150_000_000)) for _ in range(3000)):
        found = ours.lift(Position(chrom, base, base + 1, "+"))
        assert ([(found.chrom, found.start, found.strand)] if found else []) == theirs[chrom][base]
        lifted += found is not None
    assert lifted > 1500


def test_the_papers_numbered_graph_keeps_its_counts():
    edges = identity(*read("hmcda", layout="hmcda")).derive().edges
    relations = (schema.ASSOCIATED, schema.SPONGES, schema.MIRNA_IN_DISEASE, schema.SHARES_GENES)
    assert [len(edges[each]) for each in relations] == [1992, 1838, 1725, 74]
