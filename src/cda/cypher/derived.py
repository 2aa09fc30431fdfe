"""Bring the stored graph in line with the one derived from the evidence."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.statements import statement
from cda.cypher.succession import Resolve, find_successors, hand_over
from cda.cypher.sync import DIGEST, NodeDifference, release_nodes, sync_edges, sync_nodes, with_digests
from cda.progress import task
from cda.schema import ENTITY_PROPERTIES, RELATIONS, Kind
from cda.tables import COLUMNS, EVIDENCE, DerivedGraph, Tables

_PLACE = ["id", "file", "sheet", "row"]  # a row's ID already stands for its source and its values
_FLAGS = ["negative", "unpublished", "numbered", "pmids_ambiguous"]
_EVIDENCE_PROPERTIES = (*COLUMNS[EVIDENCE], "source", "pmids", "pmids_ambiguous")


@dataclass
class Changes:
    successors: dict[Kind, dict[str, str]] = field(default_factory=dict)  # former ID to current
    written: set[Kind] = field(default_factory=set)  # the kinds with new, changed or lost entities


def sync_graph(transaction: Transaction, tables: Tables, graph: DerivedGraph, resolve: Resolve) -> Changes:
    changes = Changes()
    with task("Writing the graph", total=len(Kind) + 2 * len(RELATIONS)) as advance:
        for kind in Kind:
            _sync_entities(transaction, kind, graph, resolve, changes)
            advance()
        papers = pd.DataFrame({"id": np.unique(graph.citations["pmid"].to_numpy(dtype=np.int64))})
        sync_nodes(transaction, "CdaPublication", papers.assign(name="PMID " + papers["id"].astype("str")))
        _sync_evidence(transaction, tables, graph)
        advance(len(RELATIONS))
        for relation in RELATIONS:
            edges = graph.edges[relation][["start", "end", *relation.properties]]
            sync_edges(transaction, relation.start, relation.type, relation.end, edges)
            advance()
    return changes


def _sync_entities(
    transaction: Transaction, kind: Kind, graph: DerivedGraph, resolve: Resolve, changes: Changes
) -> None:
    wanted = with_digests(graph.entities[kind][["id", *ENTITY_PROPERTIES[kind]]].astype({"id": "str"}))
    difference = NodeDifference(transaction, kind.label, wanted)
    changes.successors[kind] = find_successors(transaction, kind, difference.gone, graph, resolve)
    if changes.successors[kind]:
        hand_over(transaction, kind, changes.successors[kind], set(wanted["id"][difference.new].tolist()))
        difference = NodeDifference(transaction, kind.label, wanted)
    difference.write(wanted)
    release_nodes(transaction, kind.label, difference.gone, ENTITY_PROPERTIES[kind])
    if difference.new.any() or difference.changed.any() or difference.gone or changes.successors[kind]:
        changes.written.add(kind)


def _sync_evidence(transaction: Transaction, tables: Tables, graph: DerivedGraph) -> None:
    rows = tables.get(EVIDENCE, _PLACE)[_PLACE]
    # Other rows are many, and their edges list them: links would bury miRNAs and diseases in Browser.
    on_circrnas = graph.mentions["evidence"][graph.mentions["kind"] == Kind.CIRCRNA.value]
    mentions = graph.mentions[graph.mentions["evidence"].isin(on_circrnas)]
    rows[DIGEST] = _evidence_digests(rows, mentions, graph.citations)
    difference = NodeDifference(transaction, "CdaEvidence", rows)
    release_nodes(transaction, "CdaEvidence", difference.gone, _EVIDENCE_PROPERTIES)
    touched = rows["id"][difference.new | difference.changed]
    if touched.empty:
        return

    citations = graph.citations[graph.citations["evidence"].isin(touched)].sort_values("pmid")
    cited = citations[["evidence", "pmid"]].to_numpy(dtype=np.int64).tolist()
    pmids: dict[int, list[int]] = {}
    for row, pmid in cited:
        pmids.setdefault(row, []).append(pmid)
    whole = tables.get(EVIDENCE).loc[touched.index].drop(columns="papers").assign(**{DIGEST: rows[DIGEST]})
    whole["pmids"] = pd.Series([pmids.get(row) for row in touched.tolist()], touched.index, dtype=object)
    whole["pmids_ambiguous"] = whole["id"].isin(citations["evidence"][citations["ambiguous"].astype(bool)])
    whole["other"] = whole["other"].replace("{}", "")
    whole[_FLAGS] = whole[_FLAGS].astype(object).where(whole[_FLAGS])  # false is the usual case: not stored
    difference.write(whole)

    transaction.batches(statement("sync.unlink_evidence"), rows["id"][difference.changed].tolist())
    transaction.batches(
        statement("sync.link_evidence", label="CdaPublication", type="CDA_REPORTED_IN"), cited
    )
    mentions = mentions[mentions["evidence"].isin(touched)]
    for kind in Kind:
        links = mentions[mentions["kind"] == kind.value][["evidence", "id"]].to_numpy(dtype=object).tolist()
        transaction.batches(statement("sync.link_evidence", label=kind.label, type="CDA_MENTIONS"), links)


def _evidence_digests(rows: pd.DataFrame, mentions: pd.DataFrame, citations: pd.DataFrame) -> np.ndarray:
    """A sum of hashes over each row's place, mentions and citations, so their order does not matter."""
    digests = pd.util.hash_pandas_object(rows[_PLACE], index=False).to_numpy(copy=True)
    ids = pd.Index(rows["id"])
    for links in (mentions, citations):
        hashes = pd.util.hash_pandas_object(links, index=False).to_numpy()
        np.add.at(digests, ids.get_indexer(links["evidence"]), hashes)
    return digests.view(np.int64)
