"""`explain`: why one circRNA stands where it does for one disease."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cda.api.context import View, read
from cda.api.gathering import gather, named_nodes
from cda.api.lists import Lists
from cda.api.own_list import named_circrna
from cda.builds import genome_build
from cda.cypher.paths import PathReader, drawing_query
from cda.errors import InputError
from cda.report import models
from cda.report.edges import Edge, Node
from cda.report.explanation import Explanations
from cda.runs import Trained
from cda.schema import Kind, Step
from cda.shortlist import trust
from cda.shortlist.pool import Pool

Row = dict[str, Any]

_TEXT = ("section", "name", "detail", "start", "relationship", "end", "labels")
_COLUMNS = ["section", "item", "name", "value", "detail", *_TEXT[3:], "predicted", "sources", "pmids"]
_MOST_TARGETS = 5


def explain(circrna: str, disease: str, *, build: str | None = None) -> pd.DataFrame:
    """Ranks, evidence, paths, the models' reasons, the sponge analysis and a query, told apart by `section`.

    Rows that share a section and an `item` belong together, as the edges of one path do.
    """
    build = genome_build(build)

    def work(view: View) -> list[Row]:
        pool = named_circrna(view, circrna, build)
        (disease_id, name), reader = view.find(Kind.DISEASE, disease), PathReader(view.transaction)
        id_, target = pool.ids[0], Node(Kind.DISEASE, disease_id)
        found = gather(view, reader, reader.names, pool, target, None, _MOST_TARGETS)
        pair = f"{_both(pool.circrnas['name'].iloc[0], id_)} and {_both(name, disease_id)}"
        lists = [Lists(view, view.trained(model)).knowing(pool.circrnas) for model in view.latest_runs]
        return [
            {"section": "pair", "detail": pair, "start": id_, "end": disease_id},
            *_ranks(lists, pool, disease_id),
            *_evidence(found, id_),
            *_paths(found, id_),
            *(row for each in lists for row in _reasons(each.trained, reader, id_, disease_id)),
            *_sponge(found, id_),
            *_query(found, id_),
        ]

    rows = pd.DataFrame(read(work), columns=_COLUMNS)
    for column in ("sources", "pmids"):
        rows[column] = pd.Series(
            [each if isinstance(each, list) else [] for each in rows[column]], dtype=object
        )
    types = {"item": "Int64", "value": float, "predicted": "boolean"}
    return rows.astype(dict.fromkeys(_TEXT, "str") | types).fillna(dict.fromkeys(_TEXT, ""))


def _both(name: str, id_: str) -> str:
    return name if name.casefold() == id_.casefold() else f"{name} ({id_})"


def _ranks(every: list[Lists], named: Pool, disease: str) -> Iterator[Row]:
    if not every:
        yield {"section": "rank", "detail": "No model has been trained yet. Run `cda train`."}
    for lists in every:
        view, run = lists.view, lists.trained.run
        pool = view.knowledge.studied.joined(named.circrnas)
        entry, row = pool.ids.get_loc(named.ids[0]), {"section": "rank", "name": run.model}
        try:
            column = lists.column(pool, disease, "this disease", np.asarray(pool.ids == named.ids[0]))
            if np.isnan(column.scores[entry]):
                raise lists.cannot_score("this circRNA")
        except InputError as error:
            yield row | {"detail": str(error)}
            continue
        places = column.places
        popular = trust.popularity_ranks(view.knowledge.degrees("circrna", pool.ids), places.holders)
        detail = (
            f"rank {places.rank[entry]:,} of {places.rank.max():,}; by popularity alone "
            f"{popular[places.holder[entry]]:,}; score {column.scores[entry]:.4g}; run {run.id}"
        )
        yield row | {"value": places.rank[entry], "detail": detail + " (stale)" * view.is_stale(run)}


def _edge(found: Explanations, edge: Edge) -> Row:
    support = found.support[edge]
    return {
        "detail": found.sentence(edge),
        "start": edge.start,
        "relationship": edge.relation.type,
        "end": edge.end,
        "labels": ", ".join(support.labels),
        "predicted": support.predicted,
        "sources": support.sources,
        "pmids": support.pmids,
    }


def _evidence(found: Explanations, circrna: str) -> Iterator[Row]:
    findings = found.of[circrna].findings
    if not any(known in ("yes", "negative") for known, _ in findings):
        yield {"section": "evidence", "name": "no", "detail": "No loaded source reports this pair."}
    for known, edge in findings:
        yield {"section": "evidence", "name": known, **_edge(found, edge)}


def _paths(found: Explanations, circrna: str) -> Iterator[Row]:
    paths = found.of[circrna].paths
    yield {"section": "support", "name": paths.level, "value": paths.specific, "detail": paths.summary}
    for item, path in enumerate(paths.strongest, start=1):
        for edge in path.edges:
            yield {"section": "path", "item": item, "name": path.route.title, "value": path.weight} | _edge(
                found, edge
            )


def _reasons(trained: Trained, reader: PathReader, circrna: str, disease: str) -> Iterator[Row]:
    for item, each in enumerate(models.contributions(trained, circrna, disease), start=1):
        yield {
            "section": "ranker",
            "item": item,
            "name": each.feature,
            "value": each.share,
            "detail": each.text,
        }
    for letters, weight in trained.run.details.get("metapath_weights", {}).items():
        yield {"section": "metapath", "name": letters, "value": weight, "detail": models.spelled_out(letters)}
    instances = models.top_instances(trained, circrna, disease)
    names = named_nodes(reader.names, (node for each in instances for node in each.nodes))
    for item, instance in enumerate(instances, start=1):
        walk = " - ".join(names.get(node, node.id) for node in instance.nodes)
        yield {
            "section": "instance",
            "item": item,
            "name": instance.letters,
            "value": instance.attention,
            "detail": walk,
        }


def _sponge(found: Explanations, circrna: str) -> Iterator[Row]:
    sponge = found.of[circrna].sponge
    yield {"section": "sponge", "detail": sponge.summary}
    for item, each in enumerate(sponge.mirnas, start=1):
        row = {"section": "sponge", "item": item, "name": found.mirna_name(each.mirna)}
        for edge in filter(None, [each.edge, *each.ties]):
            yield row | _edge(found, edge)
        for site in each.sites:
            yield (
                row
                | {"section": "seed_site", "value": site.first, "detail": str(site)}
                | {
                    "start": circrna,
                    "end": each.mirna,
                    "labels": "predicted",
                    "predicted": True,
                }
            )
        for edge in each.targets:
            cells = _edge(found, edge)
            if edge.end in each.tied_targets:
                cells["labels"] = ", ".join(filter(None, [cells["labels"], "tied to the disease"]))
            yield row | cells | {"section": "target", "value": each.target_count}


def _query(found: Explanations, circrna: str) -> Iterator[Row]:
    explanation = found.of[circrna]
    walks = [
        (list(edge.nodes), [Step(edge.relation, True)])
        for known, edge in explanation.findings
        if known == "yes"
    ]
    walks += [(path.nodes, list(path.route.steps)) for path in explanation.paths.strongest]
    if walks:
        yield {"section": "cypher", "detail": drawing_query(walks)}
