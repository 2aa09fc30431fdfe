import numpy as np
import pandas as pd
import pytest

from cda.runs import Run, Trained
from cda.schema import Kind
from cda.scorer import FactorScorer, scorer_from_bytes
from cda.shortlist import ranking, trust
from cda.shortlist.knowledge import Knowledge
from cda.shortlist.pool import Pool


def trained(circrnas, diseases, table, top=3):
    arrays = {"table": np.asarray(table, dtype=float), "row": np.arange(len(circrnas))}
    scorer = scorer_from_bytes(FactorScorer(pd.Index(circrnas), pd.Index(diseases), arrays).to_bytes())
    return Trained(Run(1, "katz", "", 0, top, "", [], {}, {}, [], {}), scorer)


@pytest.mark.parametrize("seed", range(8))
def test_what_is_written_back_equals_a_plain_sort(seed, monkeypatch):
    monkeypatch.setattr(ranking, "diseases_at_once", lambda circrnas: 5)
    monkeypatch.setattr(ranking, "_SEED_DISEASES", seed)
    rng = np.random.default_rng(seed)
    circrnas, diseases = [f"c{n:02}" for n in range(20)], [f"d{n:02}" for n in range(12)]
    known = {(c, diseases[n % 12]) for n, c in enumerate(circrnas)}
    known |= {(c, d) for c in circrnas for d in diseases if rng.random() < 0.15}
    table = rng.integers(8, size=(20, 12)) + 3 * rng.integers(3, size=12)  # with many ties
    findings = pd.DataFrame(sorted(known), columns=["circrna", "disease"])
    findings = findings.assign(
        circrna_name="", disease_name="", host_gene="", negative=False, called_by_gene=False
    )

    written = ranking.top_candidates(
        trained(circrnas, diseases, table), Knowledge(findings, lambda _: ((), ()))
    )

    new = [
        (-table[i, j], c, d)
        for i, c in enumerate(circrnas)
        for j, d in enumerate(diseases)
        if (c, d) not in known
    ]
    expected = set()
    for pair in new:
        in_disease = sorted(each for each in new if each[2] == pair[2]).index(pair) + 1
        in_circrna = sorted(each for each in new if each[1] == pair[1]).index(pair) + 1
        if min(in_disease, in_circrna) <= 3:
            expected.add((pair[1], pair[2], -pair[0], in_disease, in_circrna))
    columns = ["circrna", "disease", "score", "rank_in_disease", "rank_in_circrna"]
    assert sorted(written[columns].itertuples(index=False, name=None)) == sorted(expected)


@pytest.mark.parametrize(
    ("scores", "ranks"),
    [
        ([9, 8, 7, 6], [1, 1, 1, 2]),  # the gene name leads, and may be either isoform
        ([8, 9, 7, 6], [1, 1, 2, 3]),  # an isoform leads, and the two isoforms are two molecules
    ],
)
def test_one_molecule_takes_one_place(scores, ranks):
    ids = ["circFERN1", "hsa_circ_0900001", "hsa_circ_0900002", "hsa_circ_0900003"]
    pool = Pool(pd.DataFrame({"name": ids, "host_gene": ["FERN1"] * 3 + [""]}, index=ids))
    places = pool.places(np.array(scores, dtype=float), np.ones(4, dtype=bool))
    assert places.rank.tolist() == ranks
    assert places.holders.sum() == max(ranks)


@pytest.mark.parametrize("seed", range(8))
def test_the_first_places_are_those_of_the_whole_list(seed):
    rng = np.random.default_rng(seed)
    ids = sorted(f"hsa_circ_{n:07}" if n % 5 == 0 else f"circ{n}" for n in range(400))
    hosts = rng.choice(["", "A", "B", "C", "D"], 400, p=[0.1, 0.6, 0.1, 0.1, 0.1])
    pool = Pool(pd.DataFrame({"name": ids, "host_gene": hosts}, index=ids))
    scores = rng.integers(100, size=400).astype(float)
    column = ranking.Column(pool, "d", scores, np.zeros(400, np.int8), rng.random(400) < 0.9)
    whole, first = column.places, column.first_places(6, floor=90)
    wanted = (whole.holders & (whole.rank <= 6)) | (scores >= 90)
    assert first.rank[wanted].tolist() == whole.rank[wanted].tolist()


def test_a_run_is_read_through_every_change_of_id():
    old = trained(["a", "b", "c"], ["d"], [[1], [2], [3]])
    run = old.run.following({Kind.CIRCRNA: {"a": "x", "b": "c"}}).following({Kind.CIRCRNA: {"x": "y"}})
    assert Trained(run, old.scorer).places(Kind.CIRCRNA, pd.Index(["y", "c", "z"])).tolist() == [0, 2, -1]


@pytest.mark.parametrize(
    ("pmid", "said"),
    [(32_500_000, "about 2020"), (1000, "before 2013"), (45_000_000, "2025 or later"), (None, "unknown")],
)
def test_the_literature_is_dated(pmid, said):
    assert said in trust.literature_note(pmid)
