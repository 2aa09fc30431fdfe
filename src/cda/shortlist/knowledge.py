"""What is already known of a pair: directly, for a relative of the disease, or under the host gene's name."""

from collections import defaultdict
from collections.abc import Callable, Collection
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cda.shortlist.pool import Pool, is_one_molecule

Relatives = Callable[[str], tuple[Collection[str], Collection[str]]]  # ancestors and descendants
Rows = NDArray[np.int64]


class Known(IntEnum):
    """Where several apply, the highest is shown."""

    NO = 0
    PARENT = 1
    SAME_GENE = 2
    SUBTYPE = 3
    NEGATIVE = 4
    YES = 5


KNOWN_NAMES = pd.array([each.name.lower().replace("_", "-") for each in Known], dtype="str")


def is_published(known: NDArray[np.int8]) -> NDArray[np.bool_]:
    """Such a pair is no news, and takes no place in a list."""
    return (known == Known.YES) | (known == Known.SUBTYPE)


class Knowledge:
    def __init__(self, findings: pd.DataFrame, relatives: Relatives) -> None:
        self.findings = findings.reset_index(drop=True)
        self._relatives = relatives
        self._negative = self.findings["negative"].to_numpy()
        self._by_disease: dict[str, Rows] = self.findings.groupby("disease").indices
        self._related: dict[str, dict[Known, Rows]] = {}

    @cached_property
    def studied(self) -> Pool:
        """The circRNAs with some disease evidence."""
        first = self.findings.drop_duplicates("circrna").set_index("circrna").rename_axis(None)
        return Pool(
            first.rename(columns={"circrna_name": "name"})[["name", "host_gene"]].astype("str").sort_index()
        )

    @cached_property
    def diseases(self) -> pd.Series:
        """The names of the diseases with some circRNA evidence, by sorted ID."""
        return self.findings.drop_duplicates("disease").set_index("disease")["disease_name"].sort_index()

    @cached_property
    def newest_pmid(self) -> int | None:
        cited = self.findings["pmids"].list.flatten()
        return int(cited.max()) if len(cited) else None

    def degrees(self, column: str, ids: pd.Index) -> NDArray[np.int64]:
        """How many associations each `circrna` or `disease` has."""
        return self.findings[column][~self._negative].value_counts().reindex(ids, fill_value=0).to_numpy()

    def regulated_elsewhere(self, pairs: pd.DataFrame, direction: str) -> NDArray[np.int64]:
        """In how many diseases other than its pair's each circRNA was `up`, or `down`."""
        found = self.findings[self.findings["direction"].isin([direction, "mixed"])]
        anywhere = found["circrna"].value_counts().reindex(pairs["circrna"], fill_value=0).to_numpy()
        keys = ["circrna", "disease"]
        return anywhere - pd.MultiIndex.from_frame(pairs[keys]).isin(pd.MultiIndex.from_frame(found[keys]))

    def related(self, disease: str) -> dict[Known, Rows]:
        """The rows of `findings` that bear on a disease, by what they make of their circRNA."""
        if disease not in self._related:
            ancestors, descendants = self._relatives(disease)
            own, above, below = (self._rows(each) for each in ([disease], ancestors, descendants))
            self._related[disease] = {
                Known.PARENT: above[~self._negative[above]],
                Known.SUBTYPE: below[~self._negative[below]],
                Known.NEGATIVE: own[self._negative[own]],
                Known.YES: own[~self._negative[own]],
            }
        return self._related[disease]

    def published_rows(self, disease: str) -> Rows:
        return np.concatenate([self.related(disease)[each] for each in (Known.YES, Known.SUBTYPE)])

    def published(self, disease: str) -> set[str]:
        return set(self._circrnas[self.published_rows(disease)])

    @cached_property
    def _circrnas(self) -> NDArray[np.object_]:
        return self.findings["circrna"].to_numpy()

    def _rows(self, diseases: Collection[str]) -> Rows:
        found = [self._by_disease[each] for each in self._by_disease.keys() & diseases]
        return np.sort(np.concatenate([np.empty(0, dtype=np.int64), *found]))


class PoolKnowledge:
    """`Knowledge`, indexed for one pool of circRNAs."""

    def __init__(self, knowledge: Knowledge, pool: Pool) -> None:
        self._knowledge, self._pool = knowledge, pool
        findings = knowledge.findings
        self._grounds: dict[tuple[str, int], dict[int, list[int]]] = {}
        self._entry = pool.ids.get_indexer(findings["circrna"])
        self._gene = pool.genes.get_indexer(findings["host_gene"])
        # Where papers call it by its gene's name, the isoform may be no more than a curator's guess.
        self._one_molecule = (
            is_one_molecule(pd.Index(findings["circrna"])) & ~findings["called_by_gene"].to_numpy()
        )

    def of(self, disease: str) -> NDArray[np.int8]:
        """A `Known` for each circRNA of the pool."""
        # Both arrays have a spare last slot, for the -1 of what is not in the pool.
        known = np.zeros(len(self._pool) + 1, dtype=np.int8)
        for status, rows in self._knowledge.related(disease).items():
            known[self._entry[rows]] = status
        rows = self._knowledge.published_rows(disease)
        by_gene = np.zeros(len(self._pool.genes) + 1, dtype=np.int8)
        by_gene[self._gene[rows]] = 1
        by_gene[self._gene[rows[~self._one_molecule[rows]]]] = 2
        by_gene[-1] = 0
        # Two that are each surely one molecule differ; any other two of one gene may be the same.
        same_gene = by_gene[self._pool.gene] > self._pool.one_molecule
        return np.maximum(known[:-1], same_gene * np.int8(Known.SAME_GENE))

    def grounds(self, entry: int, disease: str, status: int) -> list[int]:
        """The rows of the findings behind one circRNA's status."""
        by_gene = status == Known.SAME_GENE
        if (disease, status) not in self._grounds:
            knowledge, self._grounds[disease, status] = self._knowledge, defaultdict(list)
            rows = knowledge.published_rows(disease) if by_gene else knowledge.related(disease)[Known(status)]
            keys = (self._gene if by_gene else self._entry)[rows]
            for row, key in zip(rows.tolist(), keys.tolist(), strict=True):
                self._grounds[disease, status][key].append(row)
        found = self._grounds[disease, status][self._pool.gene[entry] if by_gene else entry]
        if by_gene and self._pool.one_molecule[entry]:
            return [row for row in found if not self._one_molecule[row]]
        return found
