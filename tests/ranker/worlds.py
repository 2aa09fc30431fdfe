"""A literature drawn from known rates, in which what the ranker should learn is planted."""

from functools import cache

import numpy as np
import pandas as pd

from cda.graph import Reference
from cda.ranker.model import Ranker
from cda.schema import GENE_IN_DISEASE
from tests.snapshots import Row, build_snapshot, entry

CIRCRNAS = pd.Index([f"c{number:04}" for number in range(3000)], dtype="str")
HOSTS = np.array([f"g{number // 3:03}" for number in range(3000)])
ON_ARRAY = np.arange(3000) % 5 == 0
FAMOUS_GENES = HOSTS[:300:3]
RATES = (1 + 9 * ON_ARRAY) * (1 + 5 * np.isin(HOSTS, FAMOUS_GENES))
# Two branches of six. Only the first five of each are ever reported.
DISEASES = [f"d{number:02}" for number in range(12)]
BRANCH = {disease: "AB"[number // 6] for number, disease in enumerate(DISEASES)}
REPORTED = [disease for number, disease in enumerate(DISEASES) if number % 6 < 5]


def reference():
    rng = np.random.default_rng(0)
    starts = 10_000 * np.arange(3000)
    catalogue = {"chrom": "chr1", "start": starts, "end": starts + 4000, "strand": "+", "length": 500}
    parents = [*BRANCH.items(), ("A", "root"), ("B", "root")]
    return Reference(
        catalogue=pd.DataFrame(catalogue | {"annotation": "", "host_gene": HOSTS}, index=CIRCRNAS),
        seen_in=pd.DataFrame(rng.random((3000, 2)) < 0.3, index=CIRCRNAS, columns=["liver", "lung"]),
        on_array=CIRCRNAS[ON_ARRAY].append(pd.Index(["probe-only"], dtype="str")),
        expression={"cells": pd.DataFrame(rng.normal(size=(200, 2)), index=CIRCRNAS[:200])},
        terms=pd.DataFrame({"id": [*DISEASES, "A", "B", "root"], "name": "disorder"}),
        term_parents=pd.DataFrame(parents, columns=["id", "parent"]),
    )


def literature():
    """A third of the papers take up an earlier circRNA, in a disease of the same branch. The rest favour
    the array and famous host genes."""
    rng, pairs = np.random.default_rng(0), []
    for circrna in rng.choice(CIRCRNAS, 900, p=RATES / RATES.sum()):
        choices = REPORTED
        if pairs and rng.random() < 1 / 3:
            circrna, earlier = pairs[rng.integers(len(pairs))]
            choices = [disease for disease in REPORTED if BRANCH[disease] == BRANCH[earlier]]
        pairs.append((str(circrna), str(rng.choice(choices))))
    rows = [entry(*pair, 1000 + number) for number, pair in enumerate(pairs)]
    return rows + [Row([(GENE_IN_DISEASE, str(gene), "other")], source="genes") for gene in FAMOUS_GENES]


def world(rows=None, **options):
    return build_snapshot(rows or literature(), metapaths=(), reference=reference(), **options)


@cache
def fitted():
    return Ranker().fit(world())


def scores(scorer, circrnas, diseases):
    places = scorer.circrnas.get_indexer(circrnas), scorer.diseases.get_indexer(diseases)
    assert min(map(min, places)) >= 0
    return scorer.score(*places)
