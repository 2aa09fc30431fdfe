"""The graph that should be, given the tables."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from cda import schema
from cda.columns import records
from cda.identity.edges import Provenance, cite, shared_genes, supports
from cda.identity.gene_names import normal_gene
from cda.identity.mentions import Mention
from cda.identity.mirna_names import PREDICTED
from cda.identity.numbered import NUMBERED
from cda.identity.resolvers import Resolvers
from cda.schema import ENTITY_PROPERTIES, HUMAN, Kind
from cda.tables import EVIDENCE, DerivedGraph

Nodes = dict[str, dict[str, Any]]


def _links(pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    return pd.DataFrame(list(pairs), columns=["start", "end"], dtype="str")


def _named(mentions: pd.DataFrame) -> Nodes:
    """A node for each ID that is mentioned, with its spellings and their normalised forms as aliases."""
    nodes: Nodes = {}
    distinct = mentions.loc[mentions["id"] != "", list(Mention._fields)].drop_duplicates()
    for written, node, matched_by, plain_id, species in sorted(records(distinct)):
        entity = nodes.setdefault(node, {"name": node, "aliases": set(), "species": species, "xrefs": set()})
        entity["aliases"] |= {PREDICTED.sub("", written), plain_id}
        if matched_by == NUMBERED:
            entity["name"] = written
    return nodes


def _add(nodes: Nodes, node: str, species: str = HUMAN) -> None:
    nodes.setdefault(node, {"name": node, "aliases": set(), "species": species, "xrefs": set()})


def _describe_circrnas(nodes: Nodes, resolvers: Resolvers, junctions: dict[str, str]) -> None:
    for circrna in resolvers.circrnas.entries_of:
        node, position = nodes[circrna], resolvers.position(circrna)
        for name, _ in resolvers.circrnas.spellings(circrna):
            node["aliases"] |= {name.written, name.id}
        node["name"] = resolvers.circrnas.name(circrna)
        node["host_gene"] = resolvers.hosts.get(circrna)
        node["position"] = position and str(position)
        node["strand"] = (position and position.strand) or None
        node["length"] = resolvers.catalogue.length(circrna) or None
        node["junction"] = junctions.get(circrna)


def _describe_diseases(nodes: Nodes, resolvers: Resolvers) -> None:
    ontology, diseases = resolvers.ontology, resolvers.diseases
    for term in diseases.hierarchy.ancestors(nodes):
        _add(nodes, term)
    other_names, xrefs = ontology.other_names(nodes), ontology.xrefs(nodes)
    for key, curies in diseases.references.items():
        if key in diseases.matches and not ontology.name(disease := diseases.matches[key].id):
            xrefs[disease] |= curies
    for disease in nodes.keys() - resolvers.numbered[Kind.DISEASE].names.keys():
        node = nodes[disease]
        node["name"] = diseases.name(disease)
        node["aliases"] |= other_names[disease]
        node["xrefs"] = xrefs[disease]


def _host_links(resolvers: Resolvers) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Those that rows support, and those that the catalogue gives."""
    circrnas, hosts = resolvers.circrnas, resolvers.hosts
    listed = {circrna for circrna in hosts if resolvers.genes.host(resolvers.catalogue.host(circrna))}
    claimed: list[list[Mention]] = [[] for _ in circrnas.cells.distinct]
    for circrna in hosts.keys() - listed:
        for entry in circrnas.entries_of[circrna]:
            if resolvers.claimed_host(entry.claim) == hosts[circrna]:
                claimed[entry.cell].append(Mention(circrna, hosts[circrna]))
    lines = circrnas.cells.spread(claimed).rename(columns={"written": "start", "id": "end"})
    return lines[["start", "end", "row"]], _links((circrna, hosts[circrna]) for circrna in listed)


def _table(kind: Kind, nodes: Nodes) -> pd.DataFrame:
    ids = sorted(nodes)
    columns = {"id": pd.Series(ids, dtype="str")}
    for name in ENTITY_PROPERTIES[kind]:
        cells: list[Any] = [nodes[node].get(name) for node in ids]
        if name in ("aliases", "xrefs"):
            left_out = [{"", node} if name == "aliases" else {""} for node in ids]
            cells = [sorted(cell - out) for cell, out in zip(cells, left_out, strict=True)]
        columns[name] = pd.Series(cells, dtype="str" if name in ("name", "species") else object)
    return pd.DataFrame(columns)


def derive(resolvers: Resolvers, junctions: dict[str, str]) -> DerivedGraph:
    rows = resolvers.store.get(
        EVIDENCE, "id", "layout", "papers", "regulation", "negative", "unpublished", "source"
    )
    by_role = {role: lines for kind in Kind for role, lines in resolvers.mentions(kind).items()}
    by_kind = {kind: resolvers.all_mentions(kind) for kind in Kind}
    nodes = {kind: _named(lines) for kind, lines in by_kind.items()}

    mirnas = resolvers.mirnas.mentions["mirna"]
    in_disease = np.isin(mirnas["row"], by_role["disease"]["row"]) & ~np.isin(
        mirnas["row"], by_role["circrna"]["row"]
    )
    arms = resolvers.mirnas.arms_of_precursors(mirnas[in_disease])
    for mirna, species in records(arms[["id", "species"]].drop_duplicates()):
        _add(nodes[Kind.MIRNA], mirna, species)
    for mirna, node in nodes[Kind.MIRNA].items():
        node["xrefs"] = resolvers.mirnas.xrefs(mirna)
    _describe_circrnas(nodes[Kind.CIRCRNA], resolvers, junctions)
    _describe_diseases(nodes[Kind.DISEASE], resolvers)
    for circrna, gene in resolvers.hosts.items():
        _add(nodes[Kind.GENE], gene, nodes[Kind.CIRCRNA][circrna]["species"])
        nodes[Kind.GENE][gene]["aliases"].add(normal_gene(resolvers.catalogue.host(circrna)))
    for gene, node in nodes[Kind.GENE].items():
        node["xrefs"] = resolvers.genes.xrefs.get(gene, set())

    citations = cite(rows, by_role)
    found = supports(rows, by_role, arms)
    given = {
        schema.SHARES_GENES: shared_genes(rows, found),
        schema.SUBCLASS: _links(resolvers.diseases.hierarchy.links(nodes[Kind.DISEASE])),
    }
    found[schema.HOST_GENE], given[schema.HOST_GENE] = _host_links(resolvers)
    found[schema.SUBCLASS] = _links([]).assign(row=0)
    provenance, ids = Provenance(rows, citations), rows["id"].to_numpy()

    by_kind[Kind.MIRNA] = pd.concat([by_kind[Kind.MIRNA], arms])
    mentions = pd.concat(
        lines.loc[lines["id"] != "", ["row", "id"]].drop_duplicates().assign(kind=kind.value)
        for kind, lines in by_kind.items()
    )
    return DerivedGraph(
        entities={kind: _table(kind, nodes[kind]) for kind in Kind},
        edges={each: provenance.edges(each, found[each], given.get(each)) for each in schema.RELATIONS},
        mentions=_by_evidence(mentions, ids, ["kind", "id"]),
        citations=_by_evidence(citations, ids, ["pmid", "ambiguous"]),
    )


def _by_evidence(lines: pd.DataFrame, ids: np.ndarray, columns: list[str]) -> pd.DataFrame:
    table = lines.assign(evidence=ids[lines["row"]])[["evidence", *columns]]
    return table.sort_values(list(table.columns), ignore_index=True)
