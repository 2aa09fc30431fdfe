"""Transactions on the graph: reads that see one revision, and the one locked write."""

import atexit
import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
import pandas as pd

from cda.cypher.failures import explained, may_pass, needs_restart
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
_RETRY_PAUSES_SECONDS = (0.5, 1, 2, 4, 8)
# A killed client's lock goes with its connection. This frees the lock of one that only fell silent.
_TIMEOUT_SECONDS = 2 * 3600

Result = TypeVar("Result")

logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Transaction:
    def __init__(self, driver_transaction: neo4j.Transaction) -> None:
        self._transaction = driver_transaction
        self.changed = False

    def run(self, query: str, /, **parameters: Any) -> neo4j.EagerResult:
        result = self._transaction.run(query, parameters).to_eager_result()
        self.changed |= result.summary.counters.contains_updates
        return result

    def rows(self, query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        return [dict(record) for record in self.run(query, **parameters).records]

    def columns(self, query: str, /, **parameters: Any) -> dict[str, Any]:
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
                liveness_check_timeout=0,  # the server may have restarted since the last call
                notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
                telemetry_disabled=True,
            )
        # On a cluster, each read then follows this client's earlier writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        atexit.register(self._driver.close)

    def _transact(self, work: Callable[[Transaction], Result], write: bool) -> Result:
        """The driver's own retries would do all the work again after a commit that ran out of memory."""
        with self._session(write) as session:
            pauses = iter(_RETRY_PAUSES_SECONDS)
            while True:
                driver_transaction = None
                try:
                    driver_transaction = session.begin_transaction(
                        timeout=_TIMEOUT_SECONDS if write else None
                    )
                    result = work(Transaction(driver_transaction))
                    driver_transaction.commit()
                    return result
                except (neo4j.exceptions.Neo4jError, neo4j.exceptions.SessionExpired) as error:
                    if not may_pass(error) or (pause := next(pauses, None)) is None:
                        raise
                    if driver_transaction:
                        driver_transaction.close()
                    time.sleep(pause)

    @contextmanager
    def _session(self, write: bool) -> Iterator[neo4j.Session]:
        with (
            explained(self.connection),
            self._driver.session(
                database=self.connection.database,
                bookmark_manager=self._bookmarks,
                default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            ) as session,
        ):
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

        def attempt(transaction: Transaction) -> list[Result]:
            before = transaction.revision()
            try:
                result = work(transaction)
            except (LookupError, ValueError, InputError):
                # Half of a commit can look like a missing node or name.
                if transaction.revision() == before:
                    raise
                return []
            return [result] if transaction.revision() == before else []

        for _ in range(_READ_ATTEMPTS):
            if outcome := self._transact(attempt, write=False):
                return outcome[0]
        raise ServerError(
            "The graph kept changing while it was read. Try again when the other writer is done."
        )

    def write(self, work: Callable[[Transaction], Result]) -> Result:
        """Run `work` in one transaction, holding the lock on `CdaMeta`. Other writers queue behind it."""

        def attempt(transaction: Transaction) -> Result:
            _checked_revision(transaction.rows(statement("meta.lock"), format_version=FORMAT_VERSION)[0])
            transaction.changed = False
            result = work(transaction)
            if transaction.changed:
                transaction.run(statement("meta.raise_revision"))
            return result

        # One transaction cannot change both the schema and the data.
        self._transact(_constrain_if_new, write=True)
        return self._transact(attempt, write=True)

    def query(self, query: str, parameters: Mapping[str, Any], write: bool) -> neo4j.EagerResult:
        """A user's own query. Unless `write` is set it runs in a read transaction, which refuses writes."""
        try:
            return self._transact(lambda transaction: transaction.run(query, **parameters), write)
        except (OverflowError, TypeError, ValueError) as error:
            raise InputError(f"A parameter is not a value that Neo4j can take: {error}.") from error


def _constrain_if_new(transaction: Transaction) -> None:
    for label in () if transaction.revision() else LABELS:
        name = f"cda_{label.removeprefix('Cda').lower()}_id"
        transaction.run(statement("meta.constrain", name=name, label=label))
