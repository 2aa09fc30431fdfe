"""Transactions on the graph: reads that see one revision, and the one locked write."""

import atexit
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
import pandas as pd

from cda.cypher.failures import explained, needs_restart, refuse_if_hopeless
from cda.cypher.statements import statement
from cda.errors import InputError, ServerError
from cda.schema import Kind
from cda.server import Connection, Server

FORMAT_VERSION = 1
BATCH_ROWS = 10_000
LABELS = (
    *(kind.label for kind in Kind),
    *("CdaEvidence", "CdaPublication", "CdaSource", "CdaTable", "CdaRun", "CdaLinkRule", "CdaMeta"),
)
_READ_ATTEMPTS = 5
# A killed client's lock goes with its connection. This frees the lock of one that only fell silent.
_WRITE_TIMEOUT_SECONDS = 2 * 3600

Result = TypeVar("Result")

logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Transaction:
    def __init__(self, driver_transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = driver_transaction
        self.changed = False

    def run(self, query: str, /, **parameters: Any) -> neo4j.EagerResult:
        try:
            result = self._transaction.run(query, parameters).to_eager_result()
        except neo4j.exceptions.Neo4jError as error:
            refuse_if_hopeless(error)
            raise
        self.changed |= result.summary.counters.contains_updates
        return result

    def rows(self, query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        return [dict(record) for record in self.run(query, **parameters).records]

    def columns(self, query: str, /, **parameters: Any) -> dict[str, list[Any]]:
        """The one row of a query that collects each column into a list: the driver pays per row."""
        return self.rows(query, **parameters)[0]

    def frame(self, query: str, /, **parameters: Any) -> pd.DataFrame:
        return pd.DataFrame(self.columns(query, **parameters), dtype=object)

    def batches(self, query: str, rows: Sequence[Any], /, **parameters: Any) -> list[dict[str, Any]]:
        """Run a query that unwinds `$rows`, some thousands at a time."""
        starts = range(0, len(rows), BATCH_ROWS)
        return [
            row for at in starts for row in self.rows(query, rows=rows[at : at + BATCH_ROWS], **parameters)
        ]

    def revision(self) -> int:
        """0 for a database that cda has never written to."""
        found = self.rows(statement("meta.read"))
        return _checked_revision(found[0]) if found else 0


def _checked_revision(meta: Mapping[str, Any]) -> int:
    if meta["format_version"] > FORMAT_VERSION:
        raise ServerError(
            f"This database was written by a newer cda, in format {meta['format_version']}; "
            f"this one reads up to format {FORMAT_VERSION}. Upgrade cda."
        )
    return meta["revision"]


class Database:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        with explained(connection):
            self._driver = neo4j.GraphDatabase.driver(
                connection.uri,
                auth=(connection.username, connection.password),
                connection_timeout=15,
                max_transaction_retry_time=15,
                liveness_check_timeout=0,  # the server may have restarted since the last call
                notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
                telemetry_disabled=True,
            )
        # On a cluster, each read then follows this client's earlier writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        atexit.register(self._driver.close)

    @contextmanager
    def _session(self) -> Iterator[neo4j.Session]:
        with explained(self.connection):
            # Managed transactions would retry a server that is down for many seconds before saying so.
            self._driver.verify_connectivity()
            name = self.connection.database
            with self._driver.session(database=name, bookmark_manager=self._bookmarks) as session:
                try:
                    yield session
                except KeyboardInterrupt:
                    # Drop the connection, as the driver does for a cancelled task: a rollback would wait
                    # for the running statement, and trips over a message that was half read.
                    session._handle_cancellation()
                    raise
                except neo4j.exceptions.DatabaseError as error:
                    if self.connection.private and needs_restart(error):
                        # The next command starts it afresh. On a full disk its own shutdown hangs.
                        Server().stop(gracefully=False)
                    raise

    def read(self, work: Callable[[Transaction], Result]) -> Result:
        """Run `work`, again if a write lands meanwhile: Neo4j lets a long read see half of a commit."""

        def attempt(driver_transaction: neo4j.ManagedTransaction) -> list[Result]:
            transaction = Transaction(driver_transaction)
            before = transaction.revision()
            try:
                result = work(transaction)
            except (LookupError, ValueError, InputError):
                # Half of a commit can look like a missing node or name.
                if transaction.revision() == before:
                    raise
                return []
            return [result] if transaction.revision() == before else []

        with self._session() as session:
            for _ in range(_READ_ATTEMPTS):
                if outcome := session.execute_read(attempt):
                    return outcome[0]
        raise ServerError(
            "The graph kept changing while it was read. Try again when the other writer is done."
        )

    def write(self, work: Callable[[Transaction], Result]) -> Result:
        """Run `work` in one transaction, holding the lock on `CdaMeta`. Other writers queue behind it."""

        @neo4j.unit_of_work(timeout=_WRITE_TIMEOUT_SECONDS)
        def attempt(driver_transaction: neo4j.ManagedTransaction) -> Result:
            transaction = Transaction(driver_transaction)
            _checked_revision(transaction.rows(statement("meta.lock"), format_version=FORMAT_VERSION)[0])
            transaction.changed = False
            result = work(transaction)
            if transaction.changed:
                transaction.run(statement("meta.raise_revision"))
            return result

        with self._session() as session:
            if not session.execute_write(lambda each: Transaction(each).revision()):
                # One transaction cannot change both the schema and the data.
                session.execute_write(_create_constraints)
            return session.execute_write(attempt)

    def query(self, query: str, parameters: Mapping[str, Any], write: bool) -> neo4j.EagerResult:
        """A user's own query. Unless `write` is set it runs in a read transaction, which refuses writes."""
        with self._session() as session:
            execute = session.execute_write if write else session.execute_read
            try:
                return execute(lambda each: Transaction(each).run(query, **parameters))
            except (OverflowError, TypeError, ValueError) as error:
                raise InputError(f"A parameter is not a value that Neo4j can take: {error}.") from error


def _create_constraints(transaction: neo4j.ManagedTransaction) -> None:
    for label in LABELS:
        name = f"cda_{label.removeprefix('Cda').lower()}_id"
        transaction.run(statement("meta.constrain", name=name, label=label)).consume()
