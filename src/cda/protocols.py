"""What each protocol holds out. A protocol's fields are its settings."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from cda.errors import NotEnoughDataError
from cda.graph import Ints, Mask, Snapshot, mask_of
from cda.schema import ASSOCIATED, NOT_ASSOCIATED, SPONGES, Kind
from cda.settings import setting

JANUARY_2020 = 31_900_000  # about the first PubMed ID of that year
_UNPUBLISHED = np.iinfo(np.int64).max  # stands for a PubMed ID later than any other


def _none() -> Ints:
    return np.empty(0, dtype=np.int64)


@dataclass(frozen=True)
class Split:
    fold: int
    training: Snapshot
    test: Ints  # `ASSOCIATED` edges of the whole snapshot
    papers: Ints = field(default_factory=_none)  # held out
    negatives: tuple[Ints, Ints] | None = None  # circRNAs and diseases; None stands for all unknown pairs


class Protocol(ABC):
    name: ClassVar[str]

    @abstractmethod
    def split_count(self, snapshot: Snapshot) -> int: ...

    @abstractmethod
    def splits(self, snapshot: Snapshot, seed: int) -> Iterator[Split]: ...

    @abstractmethod
    def describe(self, snapshot: Snapshot) -> str: ...


@dataclass(frozen=True)
class ByEvidence(Protocol):
    """Papers are held out, with every edge that only they support."""

    cold_sample: int = setting(5000, 100)  # how many of the catalogue stand for all its unstudied circRNAs
    pair_lists: bool = setting(False)  # let in circRNA-miRNA lists that cite no paper

    def hold_out(self, snapshot: Snapshot, fold: int, papers: Ints, hidden: Mask) -> Split:
        if not self.pair_lists:
            hidden = hidden | pair_list_rows(snapshot)
        pairs = snapshot.edges[ASSOCIATED]
        lost = ~pairs.left_by(hidden[pairs.supporting_row])
        return Split(
            fold, snapshot.without(hidden, papers), np.flatnonzero(lost & testable(snapshot)), papers
        )

    def _papers(self, snapshot: Snapshot, fewest: int) -> Ints:
        papers = np.unique(pair_citations(snapshot)[1])
        if len(papers) < fewest:
            reason = f"needs associations from {fewest} PubMed IDs or more, and the graph has {len(papers)}"
            raise too_little(snapshot, self.name, reason)
        return papers

    def _pair_list_note(self, snapshot: Snapshot) -> str:
        if self.pair_lists or not (rows := pair_list_rows(snapshot).sum()):
            return ""
        return f" {rows:,} circRNA-miRNA rows cite no paper and are hidden, as they may postdate a test pair."


@dataclass(frozen=True)
class Publication(ByEvidence):
    name: ClassVar[str] = "publication"

    folds: int = setting(5, 2, 100)

    def split_count(self, snapshot: Snapshot) -> int:
        return self.folds

    def splits(self, snapshot: Snapshot, seed: int) -> Iterator[Split]:
        dealt = deal(self._papers(snapshot, self.folds), self.folds, np.random.default_rng(seed))
        for fold, papers in enumerate(dealt, 1):
            yield self.hold_out(snapshot, fold, papers, snapshot.rows_behind(papers))

    def describe(self, snapshot: Snapshot) -> str:
        papers = len(self._papers(snapshot, self.folds))
        return f"{self.folds} folds of {papers:,} papers.{self._pair_list_note(snapshot)}"


@dataclass(frozen=True)
class Temporal(ByEvidence):
    name: ClassVar[str] = "temporal"

    cut: int = setting(0, 0, 10**12)  # the first PubMed ID that is held out; 0 chooses one

    def split_count(self, snapshot: Snapshot) -> int:
        return 1

    def latest_quarter(self, snapshot: Snapshot) -> int:
        papers = self._papers(snapshot, 2)
        return int(papers[len(papers) * 3 // 4])

    def cut_for(self, snapshot: Snapshot) -> int:
        if self.cut:
            return self.cut
        later = np.mean(self._papers(snapshot, 2) >= JANUARY_2020)
        return JANUARY_2020 if 0.1 <= later <= 0.8 else self.latest_quarter(snapshot)

    def splits(self, snapshot: Snapshot, seed: int) -> Iterator[Split]:
        cut, evidence, papers = self.cut_for(snapshot), snapshot.evidence, self._papers(snapshot, 1)
        later = np.unique(evidence.cited_pmid[evidence.cited_pmid >= cut])
        unpublished = np.flatnonzero(evidence.unpublished)
        dated = replace(
            evidence,
            citing_row=np.concatenate([evidence.citing_row, unpublished]),
            cited_pmid=np.concatenate([evidence.cited_pmid, np.full(len(unpublished), _UNPUBLISHED)]),
        )
        hidden = replace(snapshot, evidence=dated).rows_behind(np.append(later, _UNPUBLISHED))
        split = self.hold_out(snapshot, 1, later, hidden | evidence.unpublished)
        if not len(split.test) or not len(split.training.edges[ASSOCIATED]):
            reason = (
                f"needs associations on both sides of temporal.cut={cut}, "
                f"and their PubMed IDs run from {papers[0]} to {papers[-1]}"
            )
            raise too_little(snapshot, self.name, reason)
        yield split

    def describe(self, snapshot: Snapshot) -> str:
        return f"PubMed IDs from {self.cut_for(snapshot)} on are held out.{self._pair_list_note(snapshot)}"


@dataclass(frozen=True)
class KFold(Protocol):
    """Pairs are held out, and the other edges of their rows stay, as in the papers."""

    name: ClassVar[str] = "kfold"

    folds: int = setting(5, 2, 100)
    repeats: int = setting(1, 1, 1000)

    def split_count(self, snapshot: Snapshot) -> int:
        return self.folds * self.repeats

    def test_sets(self, snapshot: Snapshot, seed: int) -> list[Ints]:
        pairs, rng = testable_pairs(snapshot, self.name, self.folds), np.random.default_rng(seed)
        return [test for _ in range(self.repeats) for test in deal(pairs, self.folds, rng)]

    def splits(self, snapshot: Snapshot, seed: int) -> Iterator[Split]:
        for fold, test in enumerate(self.test_sets(snapshot, seed), 1):
            yield Split(fold, without_pairs(snapshot, test), test)

    def describe(self, snapshot: Snapshot) -> str:
        repeats = f", {self.repeats} times" if self.repeats > 1 else ""
        return f"{self.folds} folds of pairs{repeats}. {_OPTIMISTIC}"


@dataclass(frozen=True)
class Paper(KFold):
    name: ClassVar[str] = "paper"

    def splits(self, snapshot: Snapshot, seed: int) -> Iterator[Split]:
        rng, pairs = np.random.default_rng([seed, 1]), snapshot.associations()
        circrnas, diseases = snapshot.in_scope(Kind.CIRCRNA), snapshot.in_scope(Kind.DISEASE)
        cells, known = len(circrnas) * len(diseases), np.ravel_multi_index(pairs.nonzero(), pairs.shape)
        for split in super().splits(snapshot, seed):
            drawn = rng.choice(cells, min(cells, len(known) + len(split.test)), replace=False)
            rows, columns = np.divmod(drawn[~np.isin(drawn, known)][: len(split.test)], len(diseases))
            yield replace(split, negatives=(circrnas[rows], diseases[columns]))

    def describe(self, snapshot: Snapshot) -> str:
        return f"One random negative per positive; {super().describe(snapshot)}"


@dataclass(frozen=True)
class LeaveOneOut(Protocol):
    name: ClassVar[str] = "loocv"

    pairs: int = setting(0, 0)  # the size of a seeded sample to hold out; 0 for all

    def split_count(self, snapshot: Snapshot) -> int:
        return len(self.test_set(snapshot, 0))

    def test_set(self, snapshot: Snapshot, seed: int) -> Ints:
        shuffled = np.random.default_rng(seed).permutation(testable_pairs(snapshot, self.name, 2))
        return np.sort(shuffled[: self.pairs or None])

    def splits(self, snapshot: Snapshot, seed: int) -> Iterator[Split]:
        for fold, test in enumerate(self.test_set(snapshot, seed)[:, None], 1):
            yield Split(fold, without_pairs(snapshot, test), test)

    def describe(self, snapshot: Snapshot) -> str:
        total = testable(snapshot).sum()
        which = f"{self.pairs:,} of {total:,} pairs (loocv.pairs)" if 0 < self.pairs < total else "Each pair"
        return f"{which} held out in turn. {_OPTIMISTIC}"


_OPTIMISTIC = "Test pairs' miRNA edges and nodes stay in the graph, so these figures flatter every model."


def deal(items: Ints, hands: int, rng: np.random.Generator) -> list[Ints]:
    return [np.sort(hand) for hand in np.array_split(rng.permutation(items), hands)]


def without_pairs(snapshot: Snapshot, pairs: Ints) -> Snapshot:
    return snapshot.without_pairs(mask_of(pairs, len(snapshot.edges[ASSOCIATED])))


def testable(snapshot: Snapshot) -> Mask:
    """The associations that no negative result contradicts."""
    pairs, negative = snapshot.edges[ASSOCIATED], snapshot.edges[NOT_ASSOCIATED]
    return ~np.isin(pairs.start << 32 | pairs.end, negative.start << 32 | negative.end)


def testable_pairs(snapshot: Snapshot, protocol: str, fewest: int) -> Ints:
    pairs = np.flatnonzero(testable(snapshot))
    if len(pairs) < fewest:
        raise too_little(snapshot, protocol, f"needs {fewest} pairs or more, and the graph has {len(pairs)}")
    if not _has_unknown_pairs(snapshot):
        raise too_little(snapshot, protocol, "needs unknown pairs to rank against, and every pair is known")
    return pairs


def pair_citations(snapshot: Snapshot) -> tuple[Ints, Ints]:
    """Each `ASSOCIATED` edge and PubMed ID that cites it, sorted by edge and then ID."""
    pairs, evidence = snapshot.edges[ASSOCIATED], snapshot.evidence
    supports = pd.DataFrame({"pair": pairs.supported_edge, "row": pairs.supporting_row})
    cited = supports.merge(pd.DataFrame({"row": evidence.citing_row, "pmid": evidence.cited_pmid}))
    cited = cited.drop_duplicates(["pair", "pmid"]).sort_values(["pair", "pmid"])
    return cited["pair"].to_numpy(), cited["pmid"].to_numpy()


def pair_list_rows(snapshot: Snapshot) -> Mask:
    """circRNA-miRNA rows with no paper and no disease: such lists are partly drawn from later literature."""
    evidence = snapshot.evidence
    sponges, associations = (
        mask_of(snapshot.edges[relation].supporting_row, len(evidence)) for relation in (SPONGES, ASSOCIATED)
    )
    return sponges & ~associations & ~evidence.has_paper


def too_little(snapshot: Snapshot, protocol: str, reason: str) -> NotEnoughDataError:
    pairs = testable(snapshot).sum() if _has_unknown_pairs(snapshot) else 0
    if pairs >= KFold.folds and protocol not in (KFold.name, Paper.name):
        way_out = "The protocols 'kfold' and 'paper' would work, since they hold out pairs."
    elif pairs >= 2:
        way_out = "The protocol 'loocv' would work."
    else:
        way_out = f"Every protocol needs more circRNAs and diseases: load {ASSOCIATED.supplied_by}."
    return NotEnoughDataError(f"The protocol '{protocol}' {reason}. {way_out}")


def _has_unknown_pairs(snapshot: Snapshot) -> bool:
    cells = snapshot.scope[Kind.CIRCRNA].sum() * snapshot.scope[Kind.DISEASE].sum()
    return bool(cells > len(snapshot.edges[ASSOCIATED]))
