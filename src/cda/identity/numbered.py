"""Rows whose authors numbered their nodes: one node per number, joined to nothing else."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property

import pandas as pd

from cda.identity.circrna_names import circrna_key
from cda.identity.disease_names import normal_disease
from cda.identity.gene_names import normal_gene
from cda.identity.mentions import Cells, Match, Mention, ambiguous
from cda.identity.mirna_names import mirna_key
from cda.identity.store import Store
from cda.identity.text import clean
from cda.schema import Kind

NUMBERED = "numbered node"
ROLES = {
    Kind.CIRCRNA: ("circrna",),
    Kind.MIRNA: ("mirna", "predicted_mirna"),
    Kind.DISEASE: ("disease", "related_disease"),
    Kind.GENE: ("gene", "protein"),
}
KEYS: dict[Kind, Callable[[str], str]] = {
    Kind.CIRCRNA: circrna_key,
    Kind.MIRNA: mirna_key,
    Kind.DISEASE: normal_disease,
    Kind.GENE: normal_gene,
}


def _mention(cell: str) -> Mention:
    number, _, name = map(clean, cell.partition("\t"))
    return Mention(name or number, f"{name}#{number}", NUMBERED)


class Numbered:
    def __init__(self, store: Store, kind: Kind) -> None:
        self._store, self._kind = store, kind

    @cached_property
    def _cells(self) -> dict[str, Cells]:
        return {role: Cells(self._store, role, numbered=True) for role in ROLES[self._kind]}

    @cached_property
    def mentions(self) -> dict[str, pd.DataFrame]:
        return {
            role: cells.spread([[_mention(cell)] for (cell,) in cells.distinct])
            for role, cells in self._cells.items()
        }

    @cached_property
    def _uses(self) -> Counter[Mention]:
        uses: Counter[Mention] = Counter()
        if self._store.get("evidence", "numbered")["numbered"].any():
            for cells in self._cells.values():
                uses.update(
                    {_mention(cell): n for (cell,), n in zip(cells.distinct, cells.counts, strict=True)}
                )
        return uses

    @cached_property
    def names(self) -> dict[str, str]:
        return {mention.id: mention.written for mention in self._uses}

    @cached_property
    def _by_key(self) -> dict[str, list[Mention]]:
        found = defaultdict(list)
        for mention in self._uses:
            found[KEYS[self._kind](mention.written)].append(mention)
        return found

    @cached_property
    def _by_id(self) -> dict[str, str]:
        return {node.casefold(): node for node in sorted(self.names)}

    def by_id(self, text: str) -> Match | None:
        node = self._by_id.get(clean(text).casefold()) if "#" in text else None
        return Match(node, "ID") if node else None

    def by_name(self, text: str) -> Match | None:
        """Where the authors numbered one name twice: the same spelling, and then the most used."""
        if not self._uses or not (fits := self._by_key.get(KEYS[self._kind](text))):
            return None
        best = min(fits, key=lambda each: (each.written != clean(text), -self._uses[each], each.id))
        return Match(best.id, NUMBERED if len(fits) == 1 else ambiguous(each.id for each in fits))
