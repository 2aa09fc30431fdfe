import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from cda import schema
from cda.identity import Identity
from cda.schema import ENTITY_PROPERTIES, RELATIONS, Kind
from tests.identity.worlds import (
    A1,
    A2,
    B1,
    C1,
    REFERENCES,
    SourceTables,
    edges,
    evidence,
    identity,
    ids,
    pairs,
    row,
    source,
)

M1, M2 = "hsa-miR-9001", "hsa-miR-9002"


def test_no_tables_give_an_empty_graph_with_its_columns():
    graph = identity().derive()
    assert all(list(graph.entities[kind]) == ["id", *ENTITY_PROPERTIES[kind]] for kind in Kind)
    assert all(list(graph.edges[each]) == ["start", "end", *each.properties] for each in RELATIONS)
    assert not any(map(len, [*graph.entities.values(), *graph.edges.values(), graph.mentions]))


def test_reference_tables_alone_make_no_node():
    assert not any(map(len, identity(*REFERENCES).derive().entities.values()))


def test_an_edge_gathers_its_rows():
    first = row(circrna=A1, disease="x", papers="20 3", regulation="up")
    second = row(circrna="circ_9000001", disease="X", papers="3", regulation="down")
    own = row(circrna=A2, disease="x", unpublished=True)
    found = edges(identity(evidence(second, own, name="b"), evidence(first, name="a")), schema.ASSOCIATED)
    assert [list(edge) for edge in zip(*(found[name].tolist() for name in found), strict=True)] == [
        [[first["id"], second["id"]], [3, 20], ["a", "b"], False, "mixed"],
        [[own["id"]], [], ["b"], True, None],
    ]


def test_a_negative_row_supports_no_positive_edge():
    cells = {"circrna": A1, "disease": "x", "mirna": M1, "predicted_mirna": M2, "gene": "G1", "protein": "G2"}
    graph = identity(evidence(row(**cells, negative=True))).derive()
    assert [each for each in RELATIONS if len(graph.edges[each])] == [schema.NOT_ASSOCIATED]
    known = identity(evidence(row(**cells)))
    assert pairs(known, schema.BINDS) == {(A1, "G2")}
    assert pairs(known, schema.GENE_IN_DISEASE) == {("G1", "x")}
    assert pairs(known, schema.MIRNA_IN_DISEASE) == {(M1, "x")}
    assert pairs(known, schema.TARGETS) == {(M1, "G1")}


def test_predicted_interactions_stay_distinct_from_validated_ones():
    shown = row(circrna=A1, mirna=f"{M1}; {M2}(predicted)")
    rows = [shown, row(circrna=A1, predicted_mirna=M1), row(predicted_mirna=M1, gene="G1")]
    known = identity(evidence(*rows, row(mirna=f"{M1}, {M2}", gene="G2, G3"), row(mirna=M2, gene="G3, G4")))
    assert edges(known, schema.SPONGES)["validated_by"].to_dict() == {(A1, M1): [shown["id"]], (A1, M2): []}
    targets = edges(known, schema.TARGETS)
    assert set(targets.index[targets["validated"]]) == {(M2, "G3"), (M2, "G4")}
    assert len(targets) == 6


def test_shared_genes_are_disgenets_jaccard_among_studied_diseases():
    genes = {"a": "G1 G2 G3", "b": "G2 G3 G4 G5", "c": "G9", "unstudied": "G1"}
    rows = [
        row(layout="disgenet", disease=key, gene=gene) for key, each in genes.items() for gene in each.split()
    ]
    related = row(disease="c", related_disease="b")
    rows += [row(circrna=A1, disease=name, gene="G7") for name in "abc"] + [related]
    found = edges(identity(evidence(*rows)), schema.SHARES_GENES)
    assert found["jaccard"].to_dict() == {("a", "b"): 2 / 5, ("b", "c"): None}
    assert found["evidence"].tolist() == [[], [related["id"]]]


def test_the_mirna_table_takes_the_papers_and_the_id_of_its_entries():
    def entry(name, synonym, disease, paper):
        return row(layout="circr2disease", circrna=name, synonyms=synonym, disease=disease, papers=paper)

    entries = [entry("circALPHA", A1, "x", "1"), entry(A1, "", "x", "2")]
    entries += [entry("circALPHA", A2, "y", "3"), entry("circALPHA", A2, "y", "4")]
    x, y, z = (
        row(layout="circr2disease-mirna", circrna="circALPHA", disease=each, mirna=M1) for each in "xyz"
    )
    graph = identity(evidence(*entries), evidence(x, y, z, name="mirnas")).derive()
    assert graph.citations[graph.citations["evidence"] >= x["id"]].to_numpy().tolist() == [
        [x["id"], 1, False],
        [y["id"], 3, True],
        [y["id"], 4, True],
    ]
    sponges = graph.edges[schema.SPONGES]
    assert sponges.set_index("start")["pmids"].to_dict() == {A1: [1], A2: [3, 4], "circALPHA": []}


def test_numbered_rows_are_never_merged_but_are_found_by_name():
    rows = [row(numbered=True, circrna=f"{number}\t{A1}", disease="1\tGastric cancer") for number in (1, 2)]
    known = identity(*REFERENCES, evidence(*rows))
    assert pairs(known, schema.ASSOCIATED) == {(f"{A1}#{number}", "Gastric cancer#1") for number in (1, 2)}
    assert not pairs(known, schema.SUBCLASS) | pairs(known, schema.HOST_GENE)
    assert ids(known, "disease", "gastric cancer", "GASTRIC CANCER#1") == ["Gastric cancer#1"] * 2
    with_real = identity(*REFERENCES, evidence(*rows, row(circrna=A1, disease="stomach cancer")))
    assert ids(with_real, "disease", "gastric cancer") + ids(with_real, "circrna", A1) == ["DOID:2", A1]


def test_the_reference_owes_nothing_to_the_literature():
    tables = source(
        "more",
        sequences=[
            ("circrna", A1, "acgu", False),
            ("circrna", B1, "AAAA", True),
            ("mirna", "hsa-miR-9001*", "UU", False),
        ],
        expression=[
            ("m", name, "", "s1\ts2", np.array(levels))
            for name, levels in [
                ("ASCRP9000001", [1.0, 2]),
                ("exo_circ_1", [3.0, 6]),
                ("circALPHA", [9.0, 9]),
            ]
        ],
        circrna_synonyms=[(f"exo_circ_1\t{A1}",)],
        seen_in=[(A1, "s2"), (B1, "s1\ts2")],
        phenotypes=[("OMIM:900004", "CARCINOMA, HEPATOCELLULAR, SUSCEPTIBILITY TO, 9; HCC9")],
        phenotype_similarity=[("OMIM:900004", "OMIM:900002", 0.4)],
    )
    rows = evidence(row(circrna="circALPHA", synonyms=A1, disease="early widget fever"))
    reference = identity(*REFERENCES, tables, rows).reference()
    assert reference.sequences == {A1: "ACGT", "hsa-miR-9001-3p": "TT"}
    assert reference.expression["m"].loc[A1].tolist() == [2, 4]
    assert reference.seen_in.to_dict("index") == {A1: {"s1": False, "s2": True}, B1: {"s1": True, "s2": True}}
    assert reference.phenotype_similarity.to_numpy().tolist() == [["DOID:2", "DOID:4", 0.4]]
    assert reference.catalogue.loc[C1, "host_gene"] == "SEPT2"
    assert reference.on_array.tolist() == ["hsa_circRNA_490001", A1, A2]
    assert "early widget fever" not in set(reference.term_parents["id"])


def test_mappings_list_every_spelling():
    known = identity(*REFERENCES, evidence(row(circrna="circ_190001", disease="HCC")))
    assert known.mappings().to_numpy().tolist() == [
        ["circrna", "circ_190001", A1, A1, "Arraystar name"],
        ["disease", "HCC", "DOID:4", "hepatocellular carcinoma", "abbreviation"],
    ]


def test_a_disease_is_resolved_without_circrna_tables_or_heavy_imports():
    asked = []

    class Recording(SourceTables):
        def get(self, name, columns=None):
            asked.append(name)
            return super().get(name, columns)

    assert ids(Identity(Recording(REFERENCES)), "disease", "gastric cancer") == ["DOID:2"]
    assert set(asked) <= {"aliases", "terms", "term_xrefs", "evidence"}
    script = "import sys, cda.identity; sys.exit(bool({'scipy', 'rapidfuzz'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


CIRCRNAS = [
    A1,
    A2,
    B1,
    "circALPHA",
    "Circ-Alpha",
    "circBETA2",
    "circ_000077",
    "hsa_circ_000077",
    "toy 1",
    "TOY-1",
]
CIRCRNAS += [
    "circRNA_190001",
    "circ_12",
    "chr1:1000-3000",
    "chr9:1|9",
    "circFOO/circ_12",
    "cFOO",
    "mmu_circ_9000001",
]
DISEASES = [
    "gastric cancer",
    "Stomach Neoplasms",
    "Wart",
    "WART",
    "liver ague",
    "Ague, Hepatic",
    "shared ague",
]
DISEASES += ["early gastric cancer", "x; y", "DOID:77", "HCC"]
CELLS = {
    "circrna": CIRCRNAS,
    "synonyms": ["", "", "", *CIRCRNAS],
    "position": ["", "", "chr1:1000-2000", "chr1:1100-2100", "chr5:1-9"],
    "host_gene": ["", "ALPHA", "foo"],
    "disease": DISEASES,
    "mirna": ["", "miR-9001", "hsa-mir-9002", "miR-9002-3p/miR-9003", "toy", "syn-miR-1"],
    "gene": ["", "p53", "Bcl-2, BCL2", "Sep-02", "vegf-c"],
    "papers": ["", "1", "2", "3"],
    "organism": ["human", "human", "human", "mouse", "newt"],
    "layout": ["circr2disease", "circr2disease-mirna"],
}
# Each example derives two graphs, so shrinking a failure would take minutes.
FEW = settings(max_examples=3, phases=[Phase.generate])
ROWS = st.lists(
    st.fixed_dictionaries({key: st.sampled_from(each) for key, each in CELLS.items()}),
    min_size=15,
    max_size=25,
)


@FEW
@given(ROWS, st.integers(0, 99))
def test_the_graph_does_not_depend_on_the_order_or_the_names_of_anything(cells, seed):
    rows, shuffler = [row(**each) for each in cells], random.Random(seed)
    shuffled = [
        replace(
            each,
            name=str(shuffler.random()),
            tables={key: table.sample(frac=1, random_state=seed) for key, table in each.tables.items()},
        )
        for each in REFERENCES
    ]
    first = identity(*REFERENCES, evidence(*rows)).derive()
    second = identity(evidence(*shuffler.sample(rows, len(rows))), *shuffled).derive()
    tables = [
        [*each.entities.values(), *each.edges.values(), each.mentions, each.citations]
        for each in (first, second)
    ]
    for one, other in zip(*tables, strict=True):
        pd.testing.assert_frame_equal(one, other)


@FEW
@given(ROWS)
def test_ids_resolve_to_themselves_and_survive_more_tables_as_aliases(cells):
    rows = evidence(*(row(**each) for each in cells))
    graphs = []
    for known in (identity(rows), identity(rows, *REFERENCES)):
        graphs.append(graph := known.derive())
        for kind, table in graph.entities.items():
            own = table["id"].tolist()
            assert ids(known, kind, *own, *map(str.upper, own), *map(str.lower, own)) == own * 3
        for relation, table in graph.edges.items():
            assert set(table["start"]) <= set(graph.entities[relation.start]["id"])
            assert set(table["end"]) <= set(graph.entities[relation.end]["id"])
    for kind, later in graphs[1].entities.items():
        named = graphs[0].mentions.loc[graphs[0].mentions["kind"] == kind, "id"]
        assert set(named) <= set(later["id"]).union(*later["aliases"])
