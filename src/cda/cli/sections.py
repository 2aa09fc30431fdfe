"""Results that read better as text than as a table."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd

_MOST_PMIDS, _MOST_FEATURES, _MOST_MIRNAS, _MOST_SITES = 4, 6, 5, 3
_KNOWN_AS = {"subtype": "a subtype", "parent": "a broader disease", "same-gene": "possibly the same circRNA"}


def print_lines(lines: Iterable[str]) -> None:
    """Control characters in a name could steer the terminal, so they become spaces."""
    text = "".join("".join(each if each.isprintable() else " " for each in line) + "\n" for line in lines)
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(text.encode(encoding, "replace").decode(encoding))
    sys.stdout.flush()


def print_fields(rows: pd.DataFrame) -> None:
    print_lines(f"{name:<14} {value}" for name, value in rows.iloc[0].items() if value)


def print_queries(rows: pd.DataFrame) -> None:
    print_lines(
        line
        for row in rows.itertuples()
        for line in (f"// {row.title}. {row.description}", *f"{row.cypher};".splitlines(), "")
    )


def print_explanation(rows: pd.DataFrame) -> None:
    lines = [rows["detail"].iloc[0]]
    for title, sections, write in _SECTIONS:
        if len(part := rows[rows["section"].isin(sections)]):
            lines += ["", title, *(f"  {line}" for line in write(part))]
    print_lines(lines)


def _first(items: list[Any], most: int) -> str:
    return ", ".join(map(str, items[:most])) + f" and {len(items) - most} more" * (len(items) > most)


def _edge(row: Any, note: str = "") -> str:
    labels = ", ".join(filter(None, [note, row.labels]))
    origin = [", ".join(row.sources), f"PMID {_first(row.pmids, _MOST_PMIDS)}" * bool(row.pmids)]
    return row.detail + f" ({labels})" * bool(labels) + f"  [{'; '.join(filter(None, origin))}]" * any(origin)


def _ranks(rows: pd.DataFrame) -> Iterator[str]:
    width = rows["name"].str.len().max()
    return (f"{row.name:<{width}}  {row.detail}".strip() for row in rows.itertuples())


def _evidence(rows: pd.DataFrame) -> Iterator[str]:
    return (_edge(row, _KNOWN_AS.get(row.name, "")) for row in rows.itertuples())


def _paths(rows: pd.DataFrame) -> Iterator[str]:
    yield rows["detail"].iloc[0]
    for item, edges in rows.groupby("item"):
        yield f"{item}. {edges['name'].iloc[0]}, weight {edges['value'].iloc[0]:.2g}"
        yield from (f"     {_edge(row)}" for row in edges.itertuples())


def _features(rows: pd.DataFrame) -> Iterator[str]:
    return (f"{row.value:+.2f}  {row.detail}" for row in rows.head(_MOST_FEATURES).itertuples())


def _metapaths(rows: pd.DataFrame) -> Iterator[str]:
    instances = rows[rows["section"] == "instance"]
    for metapath in rows[rows["section"] == "metapath"].itertuples():
        yield f"{metapath.value:.2f}  {metapath.detail}"
        for row in instances[instances["name"] == metapath.name].itertuples():
            yield f"        {row.value:<7.2g} {row.detail}"


def _gene(symbol: str, labels: str) -> str:
    return symbol + "*" * ("tied" in labels) + " (unpublished)" * ("unpublished" in labels)


def _sponge(rows: pd.DataFrame) -> Iterator[str]:
    yield rows["detail"].iloc[0]
    for item, about in rows[(rows["item"] <= _MOST_MIRNAS).fillna(False)].groupby("item"):
        edges, sites, targets = (
            about[about["section"] == each] for each in ("sponge", "seed_site", "target")
        )
        yield f"{item}. {about['name'].iloc[0]}"
        yield from (f"     {_edge(row)}" for row in edges.itertuples())
        if len(sites):
            yield f"     seed sites (predicted): {_first(sites['detail'].tolist(), _MOST_SITES)}"
        if len(targets):
            genes = [_gene(row.end, row.labels) for row in targets.itertuples()]
            more = int(targets["value"].iloc[0]) - len(genes)
            yield (
                f"     validated targets (* tied to the disease): {', '.join(genes)}"
                + f" and {more} more" * bool(more)
            )
    if (more := rows["item"].nunique() - _MOST_MIRNAS) > 0:
        yield f"--format tsv has {more} more miRNAs, and every PubMed ID."


def _cypher(rows: pd.DataFrame) -> Iterator[str]:
    return iter(rows["detail"].iloc[0].splitlines())


_SECTIONS: tuple[tuple[str, tuple[str, ...], Callable[[pd.DataFrame], Iterator[str]]], ...] = (
    ("Rank among the disease's new candidates", ("rank",), _ranks),
    ("Direct evidence", ("evidence",), _evidence),
    ("Strongest paths", ("support", "path"), _paths),
    ("What drove the ranker's score", ("ranker",), _features),
    (
        "HMCDA's metapath weights and top instances (attention, not evidence)",
        ("metapath", "instance"),
        _metapaths,
    ),
    ("miRNA sponge analysis", ("sponge", "seed_site", "target"), _sponge),
    ("To draw the paths, paste this into Neo4j Browser (cda db browser)", ("cypher",), _cypher),
)
