"""Each feature against its definition, written with sets and loops."""

from collections import Counter, defaultdict
from math import log, sqrt

import numpy as np
import pandas as pd
import pytest

from cda import schema
from cda.graph import Reference
from cda.ranker import table as table_module
from cda.ranker.paths import feature_parts
from cda.ranker.space import Space
from cda.ranker.table import FeatureTable
from tests.snapshots import Row, build_snapshot, entry, random_rows

ROWS = [
    *random_rows(3, circrnas=14, diseases=6, rows=30),
    entry("c00001", "d00005"),
    Row([(schema.GENE_IN_DISEASE, "g00001", "d00002"), (schema.GENE_IN_DISEASE, "g00001", "new")]),
    Row([(schema.TARGETS, "m00001", "g00002")]),
    Row([(schema.TARGETS, "m00002", "g00002")], validated=False),
]
PARENTS = {"d00000": {"a"}, "d00001": {"d00000", "b"}, "d00002": {"b"}, "new": {"a"}, "a": {"b"}, "b": set()}
NAMES = {
    "d00000": "Pancreatic cancer",
    "d00001": "pancreas cyst",
    "d00003": "lung cancer",
    "new": "rare cancer",
}


def linked(relation):
    found = defaultdict(set)
    for row in ROWS:
        for kind, start, end in row.edges:
            if kind is relation and row.validated:
                found[start].add(end)
    return found


DISEASES, HOSTS = linked(schema.ASSOCIATED), linked(schema.HOST_GENE)
STUDIED, REPORTED = list(DISEASES), set().union(*DISEASES.values())


def circrnas_of(disease):
    return {circrna for circrna in STUDIED if disease in DISEASES[circrna]}


def siblings(circrna):
    return [other for other in STUDIED if other != circrna and HOSTS[other] & HOSTS[circrna]]


def papers(circrna, power):
    cited = {(row.pmids[0], *row.edges[0][1:]) for row in ROWS if row.pmids}
    listed = Counter(pmid for pmid, _, _ in cited)
    paperless = DISEASES[circrna] - {disease for _, each, disease in cited if each == circrna}
    mean = np.mean([listed[pmid] ** -power for pmid, _, _ in cited])
    return sum(listed[pmid] ** -power for pmid, each, _ in cited if each == circrna) + mean * len(paperless)


def ancestors(disease):
    return {disease}.union(*map(ancestors, PARENTS.get(disease, ())))


def stems(disease):
    return {word[:6] for word in NAMES.get(disease, "").lower().split()}


def cosine(marks, one, other):
    def weight(chosen):
        return sum(
            log((len(REPORTED) + 1) / (sum(mark in marks(each) for each in REPORTED) + 1)) ** 2
            for mark in chosen
        )

    return weight(marks(one) & marks(other)) / sqrt(weight(marks(one)) * weight(marks(other)) or 1)


def closeness(marks):
    return lambda c, d: sum(cosine(marks, known, d) for known in DISEASES[c]) / sqrt(len(DISEASES[c]))


def overlap(circrna, disease):
    return sum(
        len(circrnas_of(known) & circrnas_of(disease))
        / sqrt(len(circrnas_of(known)) * len(circrnas_of(disease)) or 1)
        for known in DISEASES[circrna] - {disease}
    )


def against_usual(paths):
    def usual(disease):
        return np.mean([paths(circrna, disease) for circrna in STUDIED])

    floor = 0.1 * np.mean([usual(disease) for disease in REPORTED])
    return lambda circrna, disease: paths(circrna, disease) / (usual(disease) + floor)


DEFINITIONS = {
    "papers": lambda c, d: papers(c, 1),
    "papers:screens": lambda c, d: papers(c, 0.5),
    "siblings": lambda c, d: len(siblings(c)),
    "siblings_in_disease": lambda c, d: sum(d in DISEASES[other] for other in siblings(c)),
    "host_diseases": lambda c, d: 2 * ("g00001" in HOSTS[c]),
    "host_in_disease": lambda c, d: "g00001" in HOSTS[c] and d in ("d00002", "new"),
    "host_mirnas": lambda c, d: "g00002" in HOSTS[c],
    "disease_circrnas": lambda c, d: len(circrnas_of(d)),
    "related_diseases": against_usual(closeness(ancestors)),
    "similar_names": against_usual(closeness(stems)),
    "shared_circrnas": against_usual(overlap),
}


def table_of(snapshot):
    space = Space.of(snapshot)
    return space, FeatureTable(feature_parts(snapshot, space))


@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_feature_is_its_definition_in_a_grid_and_pair_by_pair(name, monkeypatch):
    monkeypatch.setattr(table_module, "_CELLS_AT_ONCE", 10)
    parents = pd.DataFrame([(a, b) for a in PARENTS for b in PARENTS[a]], columns=["id", "parent"])
    reference = Reference(terms=pd.DataFrame(NAMES.items(), columns=["id", "name"]), term_parents=parents)
    space, table = table_of(build_snapshot(ROWS, metapaths=(), reference=reference))
    expected = np.array(
        [[DEFINITIONS[name](c, d) for d in space.diseases] for c in space.circrnas], dtype=float
    )
    assert expected.std() > 0
    rows, columns = np.indices(expected.shape)
    grid = np.broadcast_to(table.amounts(name, rows[:, :1], columns[:1]), expected.shape)
    np.testing.assert_allclose(grid, expected, atol=2e-4)
    np.testing.assert_array_equal(table.amounts(name, rows.ravel(), columns.ravel()), grid.ravel())


def test_traits_from_reference_tables():
    index = pd.Index(["a", "b", "c", "d"], dtype="str")
    catalogue = {"chrom": "chr1", "start": [1000, 5000, 9000, 0], "end": [2000, 6000, 9100, 0], "strand": "-"}
    reference = Reference(
        catalogue=pd.DataFrame(
            catalogue | {"length": [600, 400, 100, 0], "host_gene": ["G", "G", "G", ""]}, index=index
        ),
        seen_in=pd.DataFrame({"x": [True, True], "y": [False, True]}, index=index[:2]),
        on_array=index[2:3],
        expression={"cells": pd.DataFrame({"x": [9.0, 1.0, np.nan]}, index=index[:3])},
    )
    space, table = table_of(
        build_snapshot([entry("named", "d", host_gene="G")], metapaths=(), reference=reference)
    )
    assert list(space.circrnas) == ["a", "b", "c", "d", "named"]
    expected = {
        "on_array": [0, 0, 1, 0, 0],
        "samples": [1, 2, 0, 0, 0],
        "samples:1": [0, 1, 0, 0, 0],
        "expression": [1, 0.5, 0, 0, 0],
        "length": [600, 400, 100, 400, 400],
        "length:short": [0, 0, 2, 0, 0],
        "flanks": [3, 3, 0, 0, 0],
        "isoforms_ahead": [2, 1, 0, 1, 3],
        "siblings": [1, 1, 1, 0, 0],
        "uncatalogued": [0, 0, 0, 0, 1],
    }
    assert {
        name: table.amounts(name, np.arange(5), np.zeros(5, dtype=int)).tolist() for name in expected
    } == expected


def test_a_cycle_in_the_ontology_ends():
    parents = pd.DataFrame({"id": ["a", "b", "b"], "parent": ["b", "a", "b"]})
    space = Space.of(
        build_snapshot([entry("c", "a")], metapaths=(), reference=Reference(term_parents=parents))
    )
    assert space.lineage.toarray().tolist() == [[1, 1], [1, 1]]
