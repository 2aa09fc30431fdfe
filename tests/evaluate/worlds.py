"""A small literature with every kind of row and reference table that a model might read."""

import numpy as np
import pandas as pd

from cda import schema
from cda.graph import Reference
from cda.schema import Kind
from tests.snapshots import Row, build_snapshot, entry

CIRCRNAS = [f"hsa_circ_{number:07}" for number in range(160)]
UNCATALOGUED = [f"circ-name{number}" for number in range(10)]
DISEASES = [f"d{number:02}" for number in range(14)]
MIRNAS = [f"m{number:02}" for number in range(20)]
GENES = [f"g{number:02}" for number in range(40)]
IDS = {
    Kind.CIRCRNA: CIRCRNAS + UNCATALOGUED,
    Kind.DISEASE: DISEASES,
    Kind.MIRNA: MIRNAS,
    Kind.GENE: GENES,
}
PARENTS = [("d01", "d00"), ("d02", "d01"), ("d04", "between"), ("between", "d03"), ("d05", "between")]
# The settings with which each model fits in a moment.
QUICK = {
    "hmcda": {"size": 8, "heads": 2, "epochs": 2},
    "ranker": {"folds": 2},
    "icircda-mf": {"rank": 4, "rounds": 5},
    "gcncda": {"size": 8, "epochs": 2, "trees": 3},
    "gatnncda": {"epochs": 2},
    "gatcl2cd": {"size": 32, "heads": 2, "epochs": 1},
}


def quick(*models):
    return {f"{model}.{key}": value for model in models for key, value in QUICK.get(model, {}).items()}


def reference():
    rng, count = np.random.default_rng(0), len(CIRCRNAS)
    index = pd.Index(CIRCRNAS, dtype="str")
    starts = rng.integers(10**6, size=count)
    catalogue = {
        "chrom": "chr1",
        "start": starts,
        "end": starts + 5000,
        "strand": "+",
        "length": rng.integers(100, 2000, count),
        "annotation": "CDS",
        "host_gene": rng.choice(GENES, count),
    }
    return Reference(
        catalogue=pd.DataFrame(catalogue, index=index),
        seen_in=pd.DataFrame(rng.random((count, 3)) < 0.5, index=index, columns=["liver", "lung", "brain"]),
        on_array=index[::2],
        expression={
            "tissues": pd.DataFrame(rng.normal(size=(50, 4)), index=index[:50], columns=list("abcd"))
        },
        sequences={circrna: "".join(rng.choice(list("ACGT"), 30)) for circrna in CIRCRNAS[:30]},
        phenotype_similarity=pd.DataFrame({"first": ["d00", "d03"], "second": ["d05", "d07"], "score": 0.5}),
        terms=pd.DataFrame({"id": [*DISEASES, "between"], "name": [*DISEASES, "between"]}),
        term_parents=pd.DataFrame(PARENTS, columns=["id", "parent"]),
    )


def shuffled_pairs(seed):
    """All pairs, those of popular circRNAs and diseases first on the whole."""
    circrnas = UNCATALOGUED + CIRCRNAS[:120]
    pairs = [(circrna, disease) for circrna in circrnas for disease in DISEASES]
    weights = np.outer(1 / np.arange(4, len(circrnas) + 4), 1 / np.arange(4, len(DISEASES) + 4)).ravel()
    order = np.random.default_rng(seed).choice(
        len(pairs), len(pairs), replace=False, p=weights / weights.sum()
    )
    return [pairs[place] for place in order]


def finding(pair, pmid, rng, **options):
    mirnas, gene = rng.choice(MIRNAS, 2).tolist(), str(rng.choice(GENES))
    return entry(*pair, pmid, mirnas, gene, regulation=int(rng.integers(-1, 2)), **options)


def side_row(pmid, rng):
    mirna, gene, disease = (str(rng.choice(each)) for each in (MIRNAS, GENES, DISEASES))
    edges = [
        (schema.MIRNA_IN_DISEASE, mirna, disease),
        (schema.TARGETS, mirna, gene),
        (schema.GENE_IN_DISEASE, gene, disease),
    ]
    return Row(edges, (pmid,), source="side")


def literature(count=300):
    rng = np.random.default_rng(0)
    return [finding(pair, int(rng.integers(1000, 1200)), rng) for pair in shuffled_pairs(0)[:count]]


def world(rows=None, **options):
    given = [(schema.SHARES_GENES, "d00", "d06", 0.3), (schema.SHARES_GENES, "d03", "d07", 0.2)]
    given += [(schema.SUBCLASS, child, parent, 1.0) for child, parent in PARENTS]
    return build_snapshot(rows or literature(), given, reference=reference(), extra_ids=IDS, **options)
