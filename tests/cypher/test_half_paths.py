import random

import pytest

from cda import api
from cda.api.context import read
from cda.cypher import half_paths
from cda.errors import LimitError
from cda.schema import ASSOCIATED, KIND_BY_LETTER, SPONGES, Kind, parse_metapaths
from tests.graphs import cda, write_table
from tests.realdata import DATA
from tests.snapshots import walks

pytestmark = pytest.mark.usefixtures("graph")

OWN = "all,cd,dc,cmd,cdcdc,cmgd,dgd,cmgmc,gmc"


@pytest.fixture
def random_graph(graph, tmp_path):
    rng = random.Random(0)
    rows = [
        f"hsa_circ_090000{rng.randrange(9)}|rot {rng.choice('pqrs')}|"
        f"hsa-miR-900{rng.randrange(5)}|FERN{rng.randrange(4)}|Human"
        for _ in range(25)
    ]
    rows += [
        "mmu_circ_0900001|rot p|mmu-miR-9001|Fern1|Mouse",
        "mmu_circ_0900001|mouse rot|mmu-miR-9001|Fern1|Mouse",
    ]
    api.ingest(
        write_table(tmp_path / "lab.tsv", "circRNA|disease|miRNA|miRNA target|species", *rows), species="all"
    )
    pairs = [f"hsa-miR-900{rng.randrange(7)}|hsa_circ_09000{rng.randrange(14):02}" for _ in range(20)]
    api.ingest(write_table(tmp_path / "pairs.tsv", *pairs))


@pytest.mark.usefixtures("random_graph")
def test_cypher_finds_the_walks_that_plain_loops_find():
    snapshot = read(lambda view: view.snapshot(parse_metapaths(OWN)))
    assert not any(
        "mmu" in each or "mouse" in each for ids in snapshot.ids.values() for each in ids[ids != "mouse rot"]
    )
    assert snapshot.scope[Kind.DISEASE].sum() == 4
    assert 0 < snapshot.edges[SPONGES].validated.sum() < len(snapshot.edges[SPONGES])
    assert snapshot.edges[ASSOCIATED].validated.all()

    counts = api.metapaths(OWN).set_index("metapath")["instances"]
    listed = api.metapaths(OWN, instances=True)
    for letters, count in counts.items():
        ids = [snapshot.ids[KIND_BY_LETTER[letter]] for letter in letters]
        expected = [
            " > ".join(kind[node] for kind, node in zip(ids, walk, strict=True))
            for walk in walks(letters, snapshot.ids, snapshot.scope, snapshot.edges)
        ]
        assert count == len(expected)
        assert sorted(listed["instance"][listed["metapath"] == letters]) == sorted(expected)
    assert (counts.drop("dd") > 0).all()


@pytest.mark.usefixtures("random_graph")
def test_too_many_half_paths_are_refused_before_they_are_read(monkeypatch):
    monkeypatch.setattr(half_paths, "MAX_HALF_PATHS", 50)
    with pytest.raises(LimitError, match="shorter metapaths"):
        api.metapaths("cdcdcdcdc")


@pytest.mark.realdata
def test_the_authors_graph_has_the_known_counts():
    api.ingest(DATA / "hmcda", layout="hmcda")
    counts = cda("metapaths", "--format", "tsv").rows().set_index("metapath")["instances"].to_dict()
    assert counts == {"cdc": 109398, "cmc": 8308, "cmdmc": 1615586, "dcd": 4546, "dmd": 6865, "dd": 148}
