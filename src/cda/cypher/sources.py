"""Sources and their tables, each kept in the database as compressed Parquet."""

from collections.abc import Collection, Sequence
from hashlib import sha256

import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.statements import statement
from cda.cypher.sync import release_nodes, sync_nodes
from cda.parquet import from_parquet, to_parquet
from cda.tables import COLUMNS, EVIDENCE, PROSE, Source, stack

_LISTED = ["name", "checksum", "files", "layouts", "credit", "tables", "evidence_rows", "reference_rows"]
# Prose is most of a table's bytes, so it is stored, and fetched, apart.
_PARTS = ("data", "prose")


def _by_part(columns: Collection[str]) -> dict[str, list[str]]:
    parts = {part: [each for each in columns if (each in PROSE) == (part == "prose")] for part in _PARTS}
    return {part: chosen for part, chosen in parts.items() if chosen}


class StoredTables:
    """The `Tables` of a database, each read when it is first asked for."""

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction
        self._fetched: dict[tuple[str, str], dict[str, bytes]] = {}

    def get(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return stack(name, self.by_source(name, columns), columns)

    def by_source(self, name: str, columns: Sequence[str] | None = None) -> dict[str, pd.DataFrame]:
        wanted = [column for column in columns or COLUMNS[name] if column != "source"]
        pieces: dict[str, list[pd.DataFrame]] = {}
        for part, chosen in _by_part(wanted).items():
            for source, data in self._fetch(name, part).items():
                pieces.setdefault(source, []).append(from_parquet(data, chosen))
        return {
            source: pd.concat(each, axis=1)[wanted] if each[1:] else each[0]
            for source, each in pieces.items()
        }

    def _fetch(self, name: str, part: str) -> dict[str, bytes]:
        if (name, part) not in self._fetched:
            rows = self._transaction.rows(statement("sources.read_table"), name=name, part=part)
            self._fetched[name, part] = {row["source"]: row["data"] for row in rows if row["data"]}
        return self._fetched[name, part]


class SourcesAfter:
    """The tables as they would be with some sources dropped and others added. Nothing is written."""

    def __init__(self, transaction: Transaction, added: Sequence[Source], dropped: Collection[str]) -> None:
        self._stored, self._added, self._dropped = StoredTables(transaction), added, dropped

    def get(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        stored = self._stored.by_source(name, columns)
        parts = {source: part for source, part in stored.items() if source not in self._dropped}
        parts |= {source.name: source.tables[name] for source in self._added if name in source.tables}
        return stack(name, parts, columns)


def list_sources(transaction: Transaction) -> pd.DataFrame:
    return pd.DataFrame(transaction.rows(statement("sources.list")), columns=_LISTED)


def fingerprint(sources: pd.DataFrame) -> str:
    """Stands for all that is loaded. A run that was trained under another one is stale."""
    return sha256(" ".join(sorted(sources["checksum"])).encode()).hexdigest()


def read_sources(transaction: Transaction) -> list[Source]:
    """Every stored source, whole."""
    listed, stored = list_sources(transaction), StoredTables(transaction)
    tables = {name: stored.by_source(name) for name in {name for names in listed["tables"] for name in names}}
    return [
        Source(
            row["name"],
            row["checksum"],
            tuple(row["files"]),
            tuple(row["layouts"]),
            {name: tables[name][row["name"]] for name in row["tables"]},
            row["credit"] if pd.notna(row["credit"]) else "",
        )
        for row in listed.to_dict("records")
    ]


def store_sources(transaction: Transaction, added: Sequence[Source], dropped: Collection[str]) -> None:
    """Store the added sources in place of the dropped ones and of any that have their names."""
    replaced = {*dropped, *(source.name for source in added)}
    old_tables = transaction.columns(statement("sources.table_ids"), sources=sorted(replaced))["id"]
    release_nodes(transaction, "CdaTable", old_tables, ("name", "source", *_PARTS), cleared=_PARTS)
    listed = [row for row in transaction.rows(statement("sources.list")) if row["name"] not in replaced]
    for source in added:
        for name, table in source.tables.items():
            parts = {part: to_parquet(table[chosen]) for part, chosen in _by_part(COLUMNS[name]).items()}
            transaction.run(statement("sources.write_table"), name=name, source=source.name, parts=parts)
        sizes = {name: len(table) for name, table in source.tables.items()}
        cells = source.name, source.checksum, [*source.files], [*source.layouts], source.credit, sorted(sizes)
        listed.append(dict(zip(_LISTED, (*cells, sizes.pop(EVIDENCE, 0), sum(sizes.values())), strict=True)))
    wanted = pd.DataFrame(listed, columns=_LISTED)
    sync_nodes(transaction, "CdaSource", wanted.assign(id=wanted["name"]))
