"""The neighbourhood of some pairs, and the rows behind its edges."""

from collections.abc import Collection, Iterable, Sequence

import pandas as pd

from cda.cypher.client import Transaction
from cda.cypher.statements import statement
from cda.schema import HUMAN, Kind, Relation, Step


class PathReader:
    """Reads as if the `hidden` evidence rows and the `hidden_circrnas` were not there."""

    def __init__(
        self, transaction: Transaction, hidden: Sequence[int] = (), hidden_circrnas: Collection[str] = ()
    ) -> None:
        self._transaction, self._hidden, self._hidden_circrnas = transaction, list(hidden), hidden_circrnas

    def links(self, step: Step, ids: Iterable[str], among: Iterable[str] | None = None) -> pd.DataFrame:
        """`near`, `far`, `validated` and `jaccard`, one step from these nodes, optionally only to some."""
        relation = step.relation
        near, far = (relation.start, relation.end) if step.forward else (relation.end, relation.start)
        found = self._transaction.frame(
            statement("paths.links", near=near.label, type=relation.type, far=far.label),
            ids=sorted(set(ids)),
            among=None if among is None else sorted(set(among)),
            forward=None if relation.symmetric else step.forward,
            species=HUMAN,
            hidden=self._hidden,
        ).astype({"validated": bool, "jaccard": float})
        return found[~found["far"].isin(self._hidden_circrnas)] if far is Kind.CIRCRNA else found

    def degrees(self, kind: Kind, relation: Relation, ids: Iterable[str]) -> dict[str, int]:
        query = statement("paths.degrees", label=kind.label, type=relation.type)
        found = self._transaction.columns(query, ids=list(ids), hiding=bool(self._hidden))
        return dict(zip(found["id"], found["degree"], strict=True))

    def rows_behind(
        self, relation: Relation, pairs: Iterable[tuple[str, str]]
    ) -> dict[tuple[str, str], list]:
        """For each edge, its rows: source, pmids, ambiguous, unpublished, validated and regulation."""
        query = statement(
            "paths.support", start=relation.start.label, type=relation.type, end=relation.end.label
        )
        found = self._transaction.columns(query, rows=list(map(list, pairs)), hiding=bool(self._hidden))
        return {
            (start, end): [(*row[:4], never_predicted or row[4], row[5]) for row in rows]
            for (start, end), never_predicted, rows in found["edges"]
        }

    def names(self, kind: Kind, ids: Iterable[str]) -> dict[str, str]:
        found = self._transaction.columns(statement("paths.names", label=kind.label), ids=list(ids))
        return dict(zip(found["id"], found["name"], strict=True))


def circrnas_of_rows(transaction: Transaction, rows: Sequence[int]) -> list[str]:
    return transaction.columns(statement("paths.circrnas_of_rows"), hidden=list(rows))["id"]


def literal(text: str) -> str:
    """A Cypher string on one line, for a query that a person will paste, where parameters cannot go."""

    def escaped(character: str) -> str:
        if character == "'":
            return "\\'"
        if character == "\\":
            # Cypher expands \uXXXX before it parses, so a plain \\ before a u could still end the string.
            return "\\u005C\\u005C"
        if character.isprintable():
            return character
        units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
        return "".join(f"\\u{unit}" for unit in units)

    return "'" + "".join(map(escaped, text)) + "'"


def drawing_query(walks: Iterable[tuple[Sequence[tuple[Kind, str]], Sequence[Step]]]) -> str:
    """A query that returns exactly these walks, each given as its nodes and its steps."""
    lines = []
    for nodes, steps in walks:
        written = [f"(:{kind.label} {{id: {literal(id_)}}})" for kind, id_ in nodes]
        pattern = written[0]
        for step, node in zip(steps, written[1:], strict=True):
            edge = f"-[:{step.relation.type}]-"
            pattern += (
                edge if step.relation.symmetric else f"{edge}>" if step.forward else f"<{edge}"
            ) + node
        lines.append(f"MATCH path = {pattern} RETURN path")
    return "\nUNION ".join(lines)
