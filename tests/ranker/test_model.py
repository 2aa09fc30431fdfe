import csv
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from cda.errors import NotEnoughDataError
from cda.ranker.model import Ranker, Training
from cda.schema import ASSOCIATED, GENE_IN_DISEASE, HOST_GENE, NOT_ASSOCIATED, SPONGES, SUBCLASS, Kind
from examples.make_synthetic import write_tables
from tests.ranker.worlds import (
    BRANCH,
    CIRCRNAS,
    DISEASES,
    FAMOUS_GENES,
    HOSTS,
    ON_ARRAY,
    RATES,
    REPORTED,
    fitted,
    literature,
    scores,
    world,
)
from tests.snapshots import Row, build_snapshot, entry, random_rows


def pairs_of(rows):
    return {edge[1:] for row in rows for edge in row.edges if edge[0] is ASSOCIATED}


@pytest.mark.parametrize("with_pmids", [True, False])
def test_the_example_families_are_recovered_with_no_reference_table(tmp_path, with_pmids):
    planted = write_tables(tmp_path)
    with (tmp_path / "synthetic_entries.tsv").open() as file:
        table = list(csv.DictReader(file, delimiter="\t"))
    # Numbers for names, which would give the families away.
    code = {name: f"d{number}" for number, name in enumerate({row["Disease Name"]: 0 for row in table})}
    rows = [
        entry(row["circRNA Name"], code[row["Disease Name"]], int(row["PubMed ID"]) * with_pmids)
        for row in table
    ]
    scorer, known = Ranker().fit(build_snapshot(rows, metapaths=())), pairs_of(rows)
    places = []
    for circrna, disease in planted:
        rivals = [each for each in code.values() if (circrna, each) not in known]
        found = scores(scorer, [circrna], rivals)[0]
        places.append((found >= found[rivals.index(code[disease])]).sum())
    # A family leaves a circRNA at most four unknown diseases, of about twenty.
    assert np.mean(np.array(places) <= 4) >= 0.95


@pytest.mark.parametrize(
    "rows",
    [
        [],
        [entry(f"c{number % 6}", f"d{number % 5}", number + 1) for number in range(16)],
        [entry(f"c{number}", f"d{number % 5}", number + 1) for number in range(200)],
        [entry(f"c{number % 20}", f"d{number % 7}", 1) for number in range(100)],
        [entry(f"c{c}", f"d{d}", 1 + 10 * c + d) for c in range(10) for d in range(10)],
    ],
    ids=["nothing", "16 pairs", "no circRNA twice", "one paper", "every pair known"],
)
def test_too_little_to_learn_from_is_refused(rows):
    with pytest.raises(NotEnoughDataError, match="Load a circRNA-disease table"):
        Ranker().fit(build_snapshot(rows, metapaths=()))


def test_with_a_catalogue_no_circrna_need_be_reported_twice():
    rows = [entry(circrna, REPORTED[n % 10], n + 1) for n, circrna in enumerate(CIRCRNAS[ON_ARRAY][:100])]
    studied, on_array, other = scores(Ranker().fit(world(rows)), ["c0000", "c2000", "c2001"], ["d03"])[:, 0]
    assert studied > on_array > other


def test_unstudied_circrnas_are_ranked_by_the_planted_rates():
    unstudied = ~CIRCRNAS.isin([circrna for circrna, _ in pairs_of(literature())])
    found, famous = scores(fitted(), CIRCRNAS, ["d00"])[:, 0], np.isin(HOSTS, FAMOUS_GENES)
    assert roc_auc_score(ON_ARRAY[unstudied & ~famous], found[unstudied & ~famous]) > 0.98
    assert roc_auc_score(famous[unstudied & ~ON_ARRAY], found[unstudied & ~ON_ARRAY]) > 0.9


def test_studied_and_unstudied_circrnas_are_on_one_scale():
    """The scores expect the share of the next pairs that are on studied circRNAs."""
    rows = [row for row in literature() if row.pmids]
    true, unknown = np.outer(RATES / RATES.sum(), np.full(10, 2 / 3 / 10)), np.ones((3000, 10), dtype=bool)
    for _, circrna, disease in (row.edges[0] for row in rows):
        true[CIRCRNAS.get_loc(circrna)] += [
            (BRANCH[each] == BRANCH[disease]) / 3 / 5 / len(rows) for each in REPORTED
        ]
        unknown[CIRCRNAS.get_loc(circrna), REPORTED.index(disease)] = False
    true, learnt = true * unknown, np.exp(scores(fitted(), CIRCRNAS, REPORTED)) * unknown
    studied = ~unknown.all(axis=1)
    assert learnt[studied].sum() / learnt.sum() == pytest.approx(true[studied].sum() / true.sum(), abs=0.1)


def test_a_disease_with_no_circrna_is_scored_through_the_ontology():
    branches = {}
    for circrna, disease in pairs_of(literature()):
        branches.setdefault(circrna, set()).add(BRANCH[disease])
    in_one = {circrna: each == {"A"} for circrna, each in branches.items() if len(each) == 1}
    found = scores(fitted(), list(in_one), ["d05", "d11"])
    assert roc_auc_score(list(in_one.values()), found[:, 0] - found[:, 1]) > 0.95


def test_a_hidden_pair_leaves_no_trace_in_its_features():
    """Each row has its own circRNA, host gene and disease gene, so anything above 0 came from itself."""
    rows = []
    for number, circrna in enumerate(CIRCRNAS[:300:3]):
        row = entry(circrna, REPORTED[number % 10], number * (number % 4 > 0))
        row.edges.append((GENE_IN_DISEASE, HOSTS[3 * number], REPORTED[number % 10]))
        rows += [row, replace(row, pmids=())]
    examples = Training.on(world(rows), 5, 0).examples
    assert len(np.unique(examples.pair[examples.positive])) == 100
    for column in "papers", "host_diseases", "host_in_disease", "siblings", "related_diseases":
        values = examples.values[:, examples.columns.index(column)]
        assert not values[examples.positive].any()
        assert values[~examples.positive].any()


def test_known_pairs_are_no_rivals_and_negative_results_no_positives():
    rows = random_rows(0)
    contradicted = sorted(pairs_of(rows))[:10]
    snapshot = build_snapshot(
        rows + [Row([(NOT_ASSOCIATED, *pair)], (5,)) for pair in contradicted], metapaths=()
    )
    assert Training.on(snapshot, 5, 0).examples.pair.min() >= 10


def test_nodes_names_and_pair_lists_that_hidden_evidence_could_supply_move_no_score():
    extra = {
        Kind.CIRCRNA: ["c0001", "c0002", "aaa"],
        Kind.DISEASE: ["aaa liver", "d05"],
        Kind.GENE: ["aaa"],
        Kind.MIRNA: ["aaa"],
    }
    given = [
        (HOST_GENE, "c0001", "g000", 1.0),
        (HOST_GENE, "circ-g001", "g001", 1.0),
        (SUBCLASS, "aaa liver", "d00", 1.0),
    ]
    lists = [Row([(SPONGES, circrna, "m1")], validated=False) for circrna in CIRCRNAS[:50]]
    other = world(
        literature() + lists, given=given, extra_ids=extra, names={"c0000": "circFAMOUS", "d00": "liver"}
    )
    np.testing.assert_array_equal(
        scores(Ranker().fit(other), CIRCRNAS, DISEASES), scores(fitted(), CIRCRNAS, DISEASES)
    )


def test_the_seed_and_the_settings_change_the_fit():
    snapshot = build_snapshot(random_rows(0), metapaths=())
    fits = [
        Ranker().fit(snapshot),
        Ranker().fit(snapshot, 1),
        Ranker(folds=3).fit(snapshot),
        Ranker(shrinkage=9).fit(snapshot),
    ]
    assert len({each.arrays["weights"].tobytes() for each in fits}) == 4


def test_the_notes_say_what_was_used_and_what_is_lacking():
    used, lacking = fitted().details["notes"]
    assert "associations (table)" in used
    assert "disease genes (genes)" in used
    assert lacking == "It would improve with: miRTarBase."
    assert "circBank" in Ranker().fit(build_snapshot(random_rows(0), metapaths=())).details["notes"][1]
