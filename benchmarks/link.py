"""Linking beside a large foreign graph with no index: `python -m benchmarks.link [NODES]`."""

import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path

import pandas as pd

from benchmarks.graphs import empty_database
from benchmarks.harness import Results, seconds
from cda import api

_EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("synthetic_*.tsv"))
_GENES, _BATCH = 5_000, 50_000
_RULE = "Gene", "id", "gene"


def _ingest_genes(name: str, numbers: range) -> None:
    rows = {"gene": [f"GENE{n}" for n in numbers], "entrez": numbers, "disease": "Synthetic coral disease 1"}
    api.ingest(pd.DataFrame(rows), source=name, columns={"gene_id": "entrez"})


def _add_foreign(nodes: int) -> None:
    for first in range(1, nodes + 1, _BATCH):
        api.query(
            "UNWIND range($first, $last) AS n CREATE (:Gene {id: 'NCBIGene:' + n, name: 'GENE' + n})",
            {"first": first, "last": min(first + _BATCH - 1, nodes)},
            write=True,
        )


def main(nodes: int) -> None:
    results, later = Results(), count(_GENES + 1)

    def ingest_a_gene() -> None:
        _ingest_genes("later", range(number := next(later), number + 1))

    commands: dict[str, Callable[[], object]] = {
        "status": api.status,
        "metapaths": api.metapaths,
        "train": lambda: api.train("katz"),
        "predict": lambda: api.predict("Synthetic coral disease 1"),
        "ingest": ingest_a_gene,
    }
    with empty_database():
        api.ingest(_EXAMPLES)
        _ingest_genes("genes", range(1, _GENES + 1))
        alone = {name: seconds(job, 5) for name, job in commands.items()}
        _add_foreign(nodes)
        for name, job in commands.items():
            results.at_most(
                f"{name} beside {nodes:,} foreign nodes, over alone", seconds(job, 5) / alone[name], 1.3
            )

        linking = seconds(lambda: api.link(*_RULE))
        results.at_most(f"link {_GENES:,} genes among them", linking, 10, "s")
        linked = api.query("MATCH ()-[link:CDA_SAME_AS]->() RETURN count(link) AS n")["n"][0]
        results.at_least("links made", linked, _GENES + 1, "")
        reading = seconds(lambda: api.query("MATCH (gene:Gene) RETURN gene.id"))
        results.at_least("fetching every node's property, over linking", reading / linking, 1)
        results.show("propose links", seconds(api.link), "s")
        results.show("ingest that brings a new gene, with the rule", seconds(ingest_a_gene), "s")
        results.show("the same, alone", alone["ingest"], "s")
        results.show("undo", seconds(lambda: api.link(undo=True)), "s")
    results.finish()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
