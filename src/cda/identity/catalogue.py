"""What the circRNA reference tables say: circBank's catalogue, Arraystar's probes and circBase's old IDs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from cda.builds import HG19, HG38
from cda.columns import records, values
from cda.identity.circrna_names import PLAIN_ID, Name, Scheme, parse_name
from cda.identity.gene_names import normal_gene
from cda.identity.mentions import Match
from cda.identity.positions import Chain, Position
from cda.identity.store import Store
from cda.identity.text import most_used
from cda.schema import HUMAN

_EXORBASE = "exo_circ_"
_LOCUS = ("circrna", "chrom", "start", "end", "strand", "host_gene")


def one_row_each(table: pd.DataFrame, key: str) -> pd.DataFrame:
    """Where sources disagree about a key, the choice depends on the values alone."""
    repeated = table[key].duplicated(keep=False)
    if not repeated.any():
        return table
    chosen = table[repeated].sort_values(list(table.columns), ascending=False).drop_duplicates(key)
    return pd.concat([table[~repeated], chosen], ignore_index=True)


class _Loci:
    """One table's circRNAs, by ID and by position."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.table = table

    @cached_property
    def ids(self) -> list[str]:
        return values(self.table["circrna"])

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.ids, range(len(self.ids)), strict=True))

    @cached_property
    def coded(self) -> dict[str, tuple[np.ndarray, list[str]]]:
        coded = {column: self.table[column].factorize() for column in ("chrom", "strand", "host_gene")}
        return {column: (codes, values(texts)) for column, (codes, texts) in coded.items()}

    def text(self, column: str, row: int) -> str:
        codes, texts = self.coded[column]
        return texts[codes[row]]

    @cached_property
    def _spans(self) -> tuple[np.ndarray, np.ndarray]:
        return self.table["start"].to_numpy(), self.table["end"].to_numpy()

    @cached_property
    def _by_end(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self._spans[1])
        return order, self._spans[1][order]

    def position(self, row: int) -> Position:
        start, end = (int(side[row]) for side in self._spans)
        return Position(self.text("chrom", row), start, end, self.text("strand", row))

    @cached_property
    def _by_chrom(self) -> dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Rows in the order of their starts, those starts, and the furthest end so far."""
        (codes, chroms), (starts, ends) = self.coded["chrom"], self._spans
        order = np.argsort(starts)
        rows = {chrom: order[codes[order] == code] for code, chrom in enumerate(chroms)}
        return {key: (each, starts[each], np.maximum.accumulate(ends[each])) for key, each in rows.items()}

    def overlapping(self, position: Position) -> list[int]:
        if position.chrom not in self._by_chrom:
            return []
        rows, starts, reach = self._by_chrom[position.chrom]
        rows = rows[reach.searchsorted(position.start, "right") : starts.searchsorted(position.end)]
        rows = rows[self._spans[1][rows] > position.start]
        return [row for row in rows.tolist() if _same_strand(self.text("strand", row), position)]

    def at(self, position: Position) -> set[str]:
        order, ends = self._by_end
        rows = order[ends.searchsorted(position.end) : ends.searchsorted(position.end + 1)]
        return {
            self.ids[row]
            for row in rows[self._spans[0][rows] == position.start].tolist()
            if self.text("chrom", row) == position.chrom and _same_strand(self.text("strand", row), position)
        }


def _same_strand(strand: str, position: Position) -> bool:
    return not strand or not position.strand or strand == position.strand


class Catalogue:
    def __init__(self, store: Store) -> None:
        self._store = store

    @cached_property
    def _circbase(self) -> _Loci:
        table = self._store.get("catalogue", *_LOCUS, "length", "circbank_id")
        loci = _Loci(table)
        return loci if len(loci.rows) == len(table) else _Loci(one_row_each(table, "circrna"))

    @cached_property
    def probes(self) -> pd.DataFrame:
        """A probe that lacks a circBase ID takes the one at its position, or else its Arraystar name."""
        table = self._store.get("probes", *_LOCUS, "name", "probe")
        unnamed = ~table["circrna"].str.fullmatch(PLAIN_ID.pattern)
        ids = table["circrna"].to_numpy(copy=True)
        near = unnamed & table["end"].isin(self._circbase.table["end"])
        ids[unnamed] = values(table["name"].where(table["name"] != "", table["probe"])[unnamed])
        for row, (_, *locus, _) in zip(
            np.flatnonzero(near), records(table.loc[near, list(_LOCUS)]), strict=True
        ):
            if len(found := self._circbase.at(Position(*locus))) == 1:
                ids[row] = found.pop()
        return table.assign(circrna=pd.array(ids, dtype="str"))

    @cached_property
    def _array(self) -> _Loci:
        return _Loci(one_row_each(self.probes[list(_LOCUS)].assign(length=0), "circrna"))

    @property
    def has_positions(self) -> bool:
        return len(self._circbase.table) + len(self.probes) > 0

    @property
    def table(self) -> pd.DataFrame:
        """The catalogue alone, one row per ID."""
        return self._circbase.table

    def rows(self, ids: list[str]) -> np.ndarray:
        """Places in `table`, or -1."""
        rows = self._circbase.rows
        return np.array([rows.get(circrna, -1) for circrna in ids], dtype=np.int64)

    def _locate(self, circrna: str) -> tuple[_Loci, int | None]:
        if (row := self._circbase.rows.get(circrna)) is not None:
            return self._circbase, row
        return self._array, self._array.rows.get(circrna)

    def position(self, circrna: str) -> Position | None:
        loci, row = self._locate(circrna)
        return None if row is None or not loci.text("chrom", row) else loci.position(row)

    def host(self, circrna: str) -> str:
        """The host gene's symbol, as the table wrote it."""
        loci, row = self._locate(circrna)
        return "" if row is None else loci.text("host_gene", row)

    @cached_property
    def _lengths(self) -> np.ndarray:
        return self.table["length"].to_numpy()

    def length(self, circrna: str) -> int:
        row = self._circbase.rows.get(circrna)
        return 0 if row is None else int(self._lengths[row])

    @cached_property
    def _isoforms(self) -> dict[str, list[int]]:
        """For each host gene, the codes of its spellings in the catalogue."""
        found = defaultdict(list)
        for code, symbol in enumerate(self._circbase.coded["host_gene"][1]):
            found[symbol if symbol.isalnum() and symbol.isupper() else normal_gene(symbol)].append(code)
        return found

    def is_host(self, gene: str) -> bool:
        return bool(gene) and gene in self._isoforms

    @cached_property
    def _by_host(self) -> tuple[np.ndarray, list[int]]:
        codes, symbols = self._circbase.coded["host_gene"]
        return np.argsort(codes), [0, *np.cumsum(np.bincount(codes, minlength=len(symbols))).tolist()]

    def isoforms(self, gene: str) -> list[str]:
        order, bounds = self._by_host
        spellings = self._isoforms.get(gene, ())
        return [
            self._circbase.ids[row] for code in spellings for row in order[bounds[code] : bounds[code + 1]]
        ]

    def outside(self, circrna: str, gene: str) -> bool:
        """Whether it lies away from the gene. Catalogues give overlapping circRNAs different hosts."""
        if not self.is_host(gene) or normal_gene(self.host(circrna)) == gene:
            return False
        place = self.position(circrna)
        return place is not None and not {
            self._circbase.ids[row] for row in self._circbase.overlapping(place)
        } & set(self.isoforms(gene))

    @cached_property
    def _old_ids(self) -> dict[str, str]:
        rows = self._store.rows("old_ids", "old_id", "circrna")
        return _unique((old if old[-1:].isdigit() else parse_name(old).id, new) for old, new in rows)

    @cached_property
    def _arraystar(self) -> dict[str, str]:
        return _unique(records(self.probes[["name", "circrna"]]))

    @cached_property
    def _probe_ids(self) -> dict[str, str]:
        return _unique(
            (probe.lower(), circrna) for probe, circrna in records(self.probes[["probe", "circrna"]])
        )

    def synonyms(self, exorbase: bool = False) -> Iterator[tuple[str, str]]:
        """Each line's first name and its others. exoRBase's tens of thousands are only ever looked up."""
        lines = self._store.get("circrna_synonyms", "names")["names"]
        for line in values(lines[lines.str.startswith(_EXORBASE) == exorbase]):
            first, _, others = line.partition("\t")
            yield first, others.replace("\t", ";")

    @cached_property
    def _exorbase_ids(self) -> dict[str, str]:
        return _unique(pair for pair in self.synonyms(exorbase=True) if PLAIN_ID.fullmatch(pair[1]))

    def by_name(self, name: Name, other_scheme: bool = False) -> Match | None:
        """The circRNA that a table lists under this name or, for six digits, under the other scheme's."""
        if name.species != HUMAN:
            return None
        found, rule = None, ""
        if name.scheme in (Scheme.ARRAYSTAR, Scheme.OLD_ID):
            if (name.scheme == Scheme.ARRAYSTAR) != other_scheme:
                found, rule = self._arraystar.get(f"hsa_circRNA_{name.id[-6:]}"), "Arraystar name"
            else:
                found, rule = self._old_ids.get(f"hsa_circ_{name.id[-6:]}"), "old circBase ID"
        elif other_scheme:
            return None
        elif name.id.startswith(_EXORBASE):
            found, rule = self._exorbase_ids.get(name.id), "exoRBase ID"
        elif name.scheme == Scheme.OTHER and name.id in self._old_ids:
            found, rule = self._old_ids[name.id], "circBase name"
        elif name.scheme == Scheme.OTHER and name.id[-1].isdigit():
            found, rule = self._probe_ids.get(name.id), "Arraystar probe"
        elif name.scheme == Scheme.GENE and name.id[-4:-3] == "_" and name.id[-3:].isdigit():
            found, rule = self._by_circbank_id(name), "circBank ID"
        return Match(found, rule) if found else None

    def _by_circbank_id(self, name: Name) -> str | None:
        """circBank numbers each gene's circRNAs, as in hsa_circHIPK3_001."""
        listed = self.table["circbank_id"].array
        isoforms = self.isoforms(name.gene[:-4])
        found = [each for each in isoforms if listed[self._circbase.rows[each]].endswith(name.id[-4:])]
        return found[0] if len(found) == 1 else None

    @cached_property
    def chain(self) -> Chain | None:
        texts = values(self._store.get("chain", "text")["text"])
        return Chain(max(texts, key=lambda text: (len(text), text))) if texts else None

    def in_hg19(self, position: Position, build: str) -> Position | None:
        if build == HG38:
            return self.chain.lift(position) if self.chain else None
        return position if build in ("", HG19) else None

    def by_position(self, position: Position, build: str) -> Match | None:
        """Both ends must match, though the start may have been counted from 1."""
        for shift in (0, -1):
            lifted = self.in_hg19(position._replace(start=position.start + shift), build)
            if lifted and (found := self._circbase.at(lifted) or self._array.at(lifted)):
                rule = "hg38 position" if build == HG38 else "position"
                return Match(found.pop(), rule) if len(found) == 1 else None
        return None

    def host_at(self, position: Position) -> str:
        """The gene of most of the catalogued circRNAs that overlap an hg19 position."""
        hosts = (self._circbase.text("host_gene", row) for row in self._circbase.overlapping(position))
        return most_used(Counter(filter(None, hosts)))


def _unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A key that two rows map differently maps to nothing."""
    found: dict[str, str] = {}
    for key, value in pairs:
        found[key] = value if found.get(key, value) == value else ""
    return found
