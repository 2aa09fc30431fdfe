"""What the API's functions share: the database, and the parts of one revision of the graph, read on use."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from cda import server
from cda.columns import among, records
from cda.cypher.answers import read_answers
from cda.cypher.client import Database, Transaction
from cda.cypher.knowledge import read_circrnas
from cda.cypher.runs import list_runs, read_trained
from cda.cypher.sources import StoredTables, fingerprint, list_sources
from cda.errors import InputError, NotEnoughDataError
from cda.identity import Hierarchy, Identity, answers
from cda.runs import Run, Trained, latest_by_model
from cda.schema import Kind, Metapath
from cda.shortlist.knowledge import Knowledge

if TYPE_CHECKING:
    from cda.graph import Snapshot

Result = TypeVar("Result")

_database_at = cache(Database)


def database() -> Database:
    """The server that the environment names; without one, the private server, started if need be."""
    return _database_at(server.connection())


def read(work: Callable[["View"], Result]) -> Result:
    return database().read(lambda transaction: work(View(transaction)))


def write(work: Callable[["View"], Result]) -> Result:
    return database().write(lambda transaction: work(View(transaction)))


class View:
    """Each part is read once, so after a change take a new view."""

    def __init__(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self.tables = StoredTables(transaction)
        self.identity = Identity(self.tables)
        self._trained: dict[str, Trained] = {}
        self._answers: dict[str, pd.DataFrame] = {}

    def _answer(self, name: str) -> pd.DataFrame:
        """A table of `identity.answers`: as the last write stored it, or else worked out now."""
        if name not in self._answers:
            stored = read_answers(self.transaction, name)
            self._answers |= (
                answers(self.identity, self.identity.derive()) if stored is None else {name: stored}
            )
        return self._answers[name]

    @cached_property
    def sources(self) -> pd.DataFrame:
        return list_sources(self.transaction)

    @cached_property
    def runs(self) -> list[Run]:
        return list_runs(self.transaction)

    @cached_property
    def latest_runs(self) -> dict[str, Run]:
        return latest_by_model(self.runs)

    @cached_property
    def knowledge(self) -> Knowledge:
        return Knowledge(self._answer("findings"), self.relatives)

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return Hierarchy([(False, child, parent) for child, parent in records(self._answer("subclasses"))])

    def relatives(self, disease: str) -> tuple[set[str], set[str]]:
        """A disease's ancestors, and the descendants that are nodes.

        This and `describe_circrnas` ask the nodes first, which is quicker than resolving every name again.
        """
        found = self._hierarchy.ancestors([disease]), self._hierarchy.descendants([disease])
        may_be_no_node = ":" in disease and not any(found)
        return self.identity.disease_relatives(disease) if may_be_no_node else found

    def describe_circrnas(self, ids: pd.Index) -> pd.DataFrame:
        nodes = read_circrnas(self.transaction, ids.tolist())
        others = ids.difference(nodes.index)
        return pd.concat([nodes, self.identity.describe_circrnas(others)]) if len(others) else nodes

    def is_stale(self, run: Run) -> bool:
        return run.fingerprint != fingerprint(self.sources)

    def trained(self, model: str) -> Trained:
        """The model's latest run."""
        if model not in self.latest_runs:
            raise NotEnoughDataError(
                f"{model} has not been trained on this graph. Run `cda train --model {model}`."
            )
        if model not in self._trained:
            self._trained[model] = read_trained(self.transaction, self.latest_runs[model])
        return self._trained[model]

    def snapshot(self, metapaths: Sequence[Metapath] = (), with_reference: bool = True) -> "Snapshot":
        from cda.cypher.snapshot import read_snapshot

        snapshot = read_snapshot(self.transaction, self.tables, self._answer("citations"), metapaths)
        if not snapshot.scope[Kind.CIRCRNA].any():
            raise NotEnoughDataError(
                "The graph has no human circRNA-disease association yet. "
                "Load some with `cda ingest FILE`, or with `cda fetch --ingest`."
            )
        return replace(snapshot, reference=self.identity.reference()) if with_reference else snapshot

    def answered(self, kind: Kind, names: Sequence[str]) -> pd.DataFrame | None:
        """What `Identity.resolve` would say, if it said so of all these names at the last write."""
        table = self._answer("names")
        table = table[(table["kind"] == kind.value) & among(table["input"], names)].drop(columns="kind")
        places = pd.Index(table["input"]).get_indexer(names)
        return table.iloc[places].reset_index(drop=True) if (places >= 0).all() else None

    def resolve(self, kind: Kind, names: Sequence[str], build: str | None = None) -> pd.DataFrame:
        found = self.answered(kind, names)
        return self.identity.resolve(kind, names, build) if found is None else found

    @cached_property
    def sequences(self) -> dict[str, dict[str, str]]:
        """By kind, and then by ID."""
        kinds = self._answer("sequences").groupby("kind")
        return {kind: dict(records(rows[["id", "sequence"]])) for kind, rows in kinds}

    def find(self, kind: Kind, name: str) -> tuple[str, str]:
        """The ID and the name of what a user typed."""
        found = self.resolve(kind, [name]).iloc[0]
        if not found["id"]:
            raise self.unknown(kind, name)
        return found["id"], found["name"]

    def unknown(self, kind: Kind, name: str) -> InputError:
        near = self.identity.suggest(kind, name)
        hint = f"Did you mean: {'; '.join(near)}?" if near else "`cda status` lists what is loaded."
        return InputError(f"No {kind.word} is known as '{name}'. {hint}")
