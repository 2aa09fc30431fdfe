"""Bring the stored graph in line with the one derived from the evidence."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cda.columns import cells, lists
from cda.cypher.client import BATCH_ROWS, Transaction
from cda.cypher.heap import require_heap_for_graph
from cda.cypher.statements import statement
from cda.cypher.succession import Resolve, find_successors, hand_over
from cda.cypher.sync import (
    DIGEST,
    apply_difference,
    node_difference,
    release_nodes,
    sync_edges,
    sync_nodes,
    with_digests,
    write_nodes,
)
from cda.progress import task
from cda.schema import ENTITY_PROPERTIES, RELATIONS, Kind
from cda.tables import COLUMNS, EVIDENCE, DerivedGraph, Tables

_PLACE = ["id", "file", "sheet", "row"]  # a row's ID already stands for its source and its values
_FLAGS = ["negative", "unpublished", "numbered", "pmids_ambiguous"]
_EVIDENCE_PROPERTIES = (*COLUMNS[EVIDENCE], "source", "pmids", "pmids_ambiguous")
_CITES, _MENTIONS = "CDA_REPORTED_IN", "CDA_MENTIONS"


@dataclass
class Changes:
    successors: dict[Kind, dict[str, str]] = field(default_factory=dict)  # former ID to current
    written: set[Kind] = field(default_factory=set)  # the kinds with new, changed or lost entities


def sync_graph(transaction: Transaction, tables: Tables, graph: DerivedGraph, resolve: Resolve) -> Changes:
    rows = tables.get(EVIDENCE, _PLACE)[_PLACE]
    papers = pd.DataFrame({"id": np.unique(graph.citations["pmid"].to_numpy(dtype=np.int64))})
    # Other rows are many, and their edges list them: links would bury miRNAs and diseases in Browser.
    on_circrnas = graph.mentions["evidence"][graph.mentions["kind"] == Kind.CIRCRNA.value]
    mentions = graph.mentions[graph.mentions["evidence"].isin(on_circrnas)]
    nodes = {kind.label: len(each) for kind, each in graph.entities.items()}
    require_heap_for_graph(
        transaction,
        nodes | {"CdaEvidence": len(rows), "CdaPublication": len(papers)},
        [
            *((relation.type, len(each)) for relation, each in graph.edges.items()),
            *((_CITES, len(graph.citations)), (_MENTIONS, len(mentions))),
        ],
    )

    changes = Changes()
    with task("Writing the graph", total=len(Kind) + 2 * len(RELATIONS)) as advance:
        for kind in Kind:
            _sync_entities(transaction, kind, graph, resolve, changes)
            advance()
        sync_nodes(transaction, "CdaPublication", papers.assign(name="PMID " + papers["id"].astype("str")))
        _sync_evidence(transaction, tables, rows, mentions, graph.citations)
        advance(len(RELATIONS))
        for relation in RELATIONS:
            sync_edges(transaction, relation.start, relation.type, relation.end, graph.edges[relation])
            advance()
    return changes


def _sync_entities(
    transaction: Transaction, kind: Kind, graph: DerivedGraph, resolve: Resolve, changes: Changes
) -> None:
    wanted = with_digests(graph.entities[kind][["id", *ENTITY_PROPERTIES[kind]]])
    found = node_difference(transaction, kind.label, wanted)
    if found.new.any() or found.changed.any() or len(found.gone):
        changes.written.add(kind)
    changes.successors[kind] = find_successors(transaction, kind, found.gone["id"].tolist(), graph, resolve)
    if changes.successors[kind]:
        hand_over(transaction, kind, changes.successors[kind], set(wanted["id"][found.new].tolist()))
        found = node_difference(transaction, kind.label, wanted)
    apply_difference(transaction, kind.label, wanted, found)


def _sync_evidence(
    transaction: Transaction,
    tables: Tables,
    rows: pd.DataFrame,
    mentions: pd.DataFrame,
    citations: pd.DataFrame,
) -> None:
    rows = rows.assign(**{DIGEST: _evidence_digests(rows, mentions, citations)})
    new, changed, gone = node_difference(transaction, "CdaEvidence", rows)
    release_nodes(transaction, "CdaEvidence", gone["id"].tolist(), _EVIDENCE_PROPERTIES)
    if not (touched := new | changed).any():
        return

    ids = pd.Index(rows["id"][touched])
    citations = citations.assign(row=ids.get_indexer(citations["evidence"]))
    citations = citations[citations["row"] >= 0].sort_values(["row", "pmid"])
    whole = tables.get(EVIDENCE)[touched].drop(columns="papers").assign(**{DIGEST: rows[DIGEST]})
    whole["pmids"] = lists(citations["row"].to_numpy(), citations["pmid"], len(ids))
    whole["pmids"] = whole["pmids"].where(whole["pmids"].list.len() > 0)
    whole["pmids_ambiguous"] = ids.isin(citations["evidence"][citations["ambiguous"].astype(bool)])
    whole["other"] = whole["other"].replace("{}", "")
    whole[_FLAGS] = whole[_FLAGS].astype("boolean").where(whole[_FLAGS])  # false is usual, and not stored
    write_nodes(transaction, "CdaEvidence", whole, new[touched])

    transaction.batches(statement("sync.unlink_evidence"), rows["id"][changed].tolist())
    _link(transaction, citations["evidence"], _CITES, "CdaPublication", citations["pmid"])
    mentions = mentions[mentions["evidence"].isin(ids)]
    for kind in Kind:
        named = mentions[mentions["kind"] == kind.value]
        _link(transaction, named["evidence"], _MENTIONS, kind.label, named["id"])


def _link(transaction: Transaction, rows: pd.Series, type_: str, label: str, targets: pd.Series) -> None:
    """Target by target, so that Neo4j looks each up once."""
    query, order = statement("sync.link_evidence", label=label, type=type_), targets.factorize()[0].argsort()
    for at in range(0, len(order), BATCH_ROWS):
        chosen = order[at : at + BATCH_ROWS]
        codes, distinct = targets.iloc[chosen].factorize()
        linked = pd.Series(lists(codes, rows.iloc[chosen], len(distinct)))
        transaction.run(query, rows=list(zip(distinct.tolist(), cells(linked), strict=True)))


def _evidence_digests(rows: pd.DataFrame, mentions: pd.DataFrame, citations: pd.DataFrame) -> np.ndarray:
    """A sum of hashes over each row's place, mentions and citations, so their order does not matter."""
    digests = pd.util.hash_pandas_object(rows, index=False).to_numpy(copy=True)
    ids = pd.Index(rows["id"])
    for links in (mentions, citations):
        hashes = pd.util.hash_pandas_object(links, index=False).to_numpy()
        np.add.at(digests, ids.get_indexer(links["evidence"]), hashes)
    return digests.view(np.int64)
