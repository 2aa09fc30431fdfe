"""The driver's errors, as messages that name the cause and the way out."""

from collections.abc import Iterator
from contextlib import contextmanager

from neo4j import exceptions

from cda.errors import CdaError, InputError, LimitError, ServerError
from cda.server import Connection


def more_heap(setting: str) -> str:
    return f"Or give Neo4j a larger heap: for the private server, run `cda db stop` and {setting}."


def _out_of_memory(error: Exception) -> bool:
    return any(word in (getattr(error, "code", None) or "") for word in ("OutOfMemory", "MemoryLimit"))


def may_pass(error: exceptions.Neo4jError | exceptions.SessionExpired) -> bool:
    """As a deadlock or a cluster's new leader does. Neo4j also classes a full heap as transient."""
    return error.is_retryable() and not _out_of_memory(error)


def needs_restart(error: exceptions.Neo4jError) -> bool:
    """Once it has failed to write its log, as on a full disk, Neo4j refuses all work until it restarts."""
    return (error.code or "").endswith(
        ("TransactionLogError", "TransactionCommitFailed", "TransactionStartFailed")
    )


@contextmanager
def explained(connection: Connection) -> Iterator[None]:
    try:
        yield
    except exceptions.Neo4jError as error:
        raise _refusal(error, connection) from error
    except exceptions.IncompleteCommit as error:
        raise ServerError(
            f"The connection to Neo4j at {connection.uri} broke during the commit, so the change is either "
            "wholly there or wholly absent. See `cda status`; repeating the command is safe."
        ) from error
    except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
        way_out = (
            "Run the command again to restart it; `cda db status` names its log."
            if connection.private
            else "Start it, or check NEO4J_URI; without that variable cda runs a server of its own."
        )
        cause = str(error).strip().splitlines()[0]
        raise ServerError(f"Neo4j is not answering at {connection.uri} ({cause}). {way_out}") from error
    except exceptions.ConfigurationError as error:
        raise ServerError(
            f"NEO4J_URI is not an address that the driver takes ({error}). "
            "It should look like bolt://localhost:7687 or neo4j+s://example.org."
        ) from error
    except exceptions.DriverError as error:
        raise ServerError(f"The connection to Neo4j at {connection.uri} failed: {error}") from error


def _refusal(error: exceptions.Neo4jError, connection: Connection) -> CdaError:
    code = error.code or ""
    if _out_of_memory(error):
        return LimitError(
            "Neo4j ran out of memory, and nothing was changed. Load fewer rows at a time, or train with a "
            f"smaller --top. {more_heap('raise CDA_HEAP')}"
        )
    if isinstance(error, exceptions.AuthError) or code.endswith("AuthenticationRateLimit"):
        way_out = (
            "If you changed it in Browser, put the new one in the password file that `cda db status` names."
            if connection.private
            else "Check NEO4J_USERNAME and NEO4J_PASSWORD."
        )
        return ServerError(
            f"Neo4j at {connection.uri} refused the password of '{connection.username}'. {way_out}"
        )
    if code.endswith("DatabaseNotFound"):
        return ServerError(
            f"Neo4j at {connection.uri} has no database '{connection.database}'. Check NEO4J_DATABASE."
        )
    if code.endswith("Statement.AccessMode"):
        return InputError("This query writes, and queries are read-only unless you add --write.")
    if "Forbidden" in code or "ReadOnly" in code:
        return ServerError(f"'{connection.username}' may not do this at {connection.uri}: {error.message}")
    if code.startswith(
        ("Neo.ClientError.Statement.", "Neo.ClientError.Schema.", "Neo.ClientError.Procedure.")
    ):
        return InputError(f"Neo4j refused the query: {error.message}")
    hint = (
        " Check that its disk is not full."
        if "DatabaseError" in code or "DatabaseUnavailable" in code
        else ""
    )
    return ServerError(f"Neo4j at {connection.uri} could not do the work: {error.message} ({code}).{hint}")
