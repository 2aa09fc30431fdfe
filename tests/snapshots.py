"""Snapshots made without a database, by plain loops: small inputs for models, and a check on Cypher."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cda import schema
from cda.graph import Edges, Evidence, Reference, Snapshot, association_scope, index_half_paths
from cda.schema import KIND_BY_LETTER, PAPER_METAPATHS, RELATIONS, Kind


@dataclass
class Row:
    """An evidence row, and the (relation, start ID, end ID) edges that it supports."""

    edges: list
    pmids: tuple = ()
    source: str = "table"
    validated: bool = True
    unpublished: bool = False
    ambiguous: bool = False
    regulation: int = 0


def entry(circrna, disease, pmid=None, mirnas=(), host_gene=None, **options):
    """A row as CircR2Disease gives it: one finding, and several edges."""
    edges = [(schema.ASSOCIATED, circrna, disease)]
    for mirna in mirnas:
        edges += [(schema.SPONGES, circrna, mirna), (schema.MIRNA_IN_DISEASE, mirna, disease)]
    if host_gene:
        edges.append((schema.HOST_GENE, circrna, host_gene))
    return Row(edges, (pmid,) if pmid else (), **options)


def build_snapshot(rows, given=(), metapaths=PAPER_METAPATHS, reference=None, extra_ids=None, names=None):
    """`given` lists the (relation, start, end, weight) edges that reference tables supply."""
    supports = {relation: defaultdict(list) for relation in RELATIONS}
    weights = {}

    def ordered(relation, start, end):
        return tuple(sorted((start, end))) if relation.symmetric else (start, end)

    for number, row in enumerate(rows):
        for relation, start, end in dict.fromkeys(row.edges):
            supports[relation][ordered(relation, start, end)].append(number)
    for relation, start, end, weight in given:
        supports[relation][ordered(relation, start, end)] = []
        weights[relation, ordered(relation, start, end)] = weight

    found = {kind: set((extra_ids or {}).get(kind, ())) for kind in Kind}
    for relation, pairs in supports.items():
        found[relation.start].update(start for start, _ in pairs)
        found[relation.end].update(end for _, end in pairs)
    ids = {kind: pd.Index(sorted(found[kind]), dtype="str") for kind in Kind}
    place = {kind: {name: number for number, name in enumerate(ids[kind])} for kind in Kind}

    edges = {}
    for relation, by_pair in supports.items():
        pairs = sorted(by_pair)
        behind = [(number, row) for number, pair in enumerate(pairs) for row in by_pair[pair]]
        edges[relation] = Edges(
            _ints(place[relation.start][start] for start, _ in pairs),
            _ints(place[relation.end][end] for _, end in pairs),
            np.array([weights.get((relation, pair), 1.0) for pair in pairs], dtype=float),
            _ints(number for number, _ in behind),
            _ints(row for _, row in behind),
            np.array([rows[row].validated for _, row in behind], dtype=bool),
        )
    evidence = Evidence(
        np.array([row.source for row in rows], dtype=object),
        np.array([row.unpublished for row in rows], dtype=bool),
        np.array([row.regulation for row in rows], dtype=np.int8),
        np.array([row.ambiguous for row in rows], dtype=bool),
        _ints(number for number, row in enumerate(rows) for _ in row.pmids),
        _ints(pmid for row in rows for pmid in row.pmids),
    )
    scope = association_scope(ids, edges[schema.ASSOCIATED].start, edges[schema.ASSOCIATED].end)
    halves = {half for metapath in metapaths for half in (metapath.left, metapath.right)}
    half_paths = {
        half: index_half_paths(
            half, np.array(walks(half, ids, scope, edges), np.int64).reshape(-1, len(half)), edges
        )
        for half in halves
    }
    labels = {
        kind: np.array([(names or {}).get(each, each) for each in ids[kind]], dtype=object) for kind in Kind
    }
    return Snapshot(
        ids, labels, scope, edges, evidence, tuple(metapaths), half_paths, reference or Reference()
    )


def walks(letters, ids, scope, edges):
    """Every walk of this shape whose circRNAs and diseases are in scope, as tuples of node indices."""

    def allowed(letter, node):
        kind = KIND_BY_LETTER[letter]
        return kind not in scope or scope[kind][node]

    found = [(node,) for node in range(len(ids[KIND_BY_LETTER[letters[0]]])) if allowed(letters[0], node)]
    for letter, step in zip(letters[1:], schema.steps(letters), strict=True):
        following = defaultdict(list)
        for start, end in zip(edges[step.relation].start, edges[step.relation].end, strict=True):
            if step.forward:
                following[start].append(end)
            if not step.forward or step.relation.symmetric:
                following[end].append(start)
        found = [(*walk, node) for walk in found for node in following[walk[-1]] if allowed(letter, node)]
    return found


def random_rows(seed, circrnas=40, diseases=8, mirnas=15, rows=120, groups=2, noise=0.1):
    """Entries with planted groups: circRNA, disease and miRNA i belong to group i % groups."""
    rng = np.random.default_rng(seed)

    def draw(count, group):
        return rng.integers(count) if rng.random() < noise else rng.choice(np.arange(group, count, groups))

    made = []
    for _ in range(rows):
        group = rng.integers(groups)
        circrna = draw(circrnas, group)
        made.append(
            entry(
                f"c{circrna:05}",
                f"d{draw(diseases, group):05}",
                pmid=1000 + int(rng.integers(rows)),
                mirnas=[f"m{draw(mirnas, group):05}" for _ in range(rng.integers(3))],
                host_gene=f"g{circrna % max(circrnas // 2, 1):05}",
                regulation=int(rng.integers(-1, 2)),
            )
        )
    return made


def random_snapshot(seed, metapaths=PAPER_METAPATHS, diseases=8, **sizes):
    given = [(schema.SHARES_GENES, f"d{each:05}", f"d{each + 2:05}", 0.3) for each in range(diseases - 2)]
    return build_snapshot(random_rows(seed, diseases=diseases, **sizes), given, metapaths)


def _ints(values):
    return np.fromiter(values, dtype=np.int64)
