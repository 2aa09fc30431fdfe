"""circRNA identity: what each row states, and then what the rows together say about the other names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

import pandas as pd

from cda.builds import HG19
from cda.identity.catalogue import Catalogue
from cda.identity.circrna_names import Name, Scheme, circrna_key, parse_name
from cda.identity.claims import Claim, read_claims, stated
from cda.identity.disease_names import normal_disease
from cda.identity.mentions import ALIAS, AMBIGUOUS, AS_WRITTEN, UNKNOWN, Cells, Match, Mention, ambiguous
from cda.identity.store import Store
from cda.identity.text import most_used
from cda.schema import HUMAN, Kind
from cda.tables import CIRCRNA_ROLES

MIRNA_TABLE = "circr2disease-mirna"
AGREED = "the rows agree"
AGREEMENT = 0.8  # of the papers that identify a name: one slip in five does not split circHIPK3
_ELSEWHERE, _NO_PAPER = "another position", "no paper"
_SERIAL = re.compile(r"ascrp\d+|exo_circ_\d+|circ.+_\d{3}")  # a probe, exoRBase or circBank ID

Votes = dict[str, dict[str, set[str]]]  # name, then ID, then who says so


class Entry(NamedTuple):
    """A claim with its context, standing for some `rows` of evidence."""

    claim: Claim
    cell: int = -1  # which distinct evidence cell it came from; none for a table of synonyms
    rows: int = 0
    papers: str = ""
    disease: str = ""
    follows_entries: bool = False

    @property
    def voter(self) -> str:
        """One paper counts once, however many databases curated it."""
        return self.papers or " ".join(
            [_NO_PAPER, self.disease, *(name.id for name in self.claim.every_name)]
        )


def _winner(votes: dict[str, set[str]]) -> str | None:
    """An uncatalogued position is weak dissent, since curators often give the whole gene's."""
    counts = {circrna: len(voters) for circrna, voters in votes.items() if circrna != _ELSEWHERE}
    needed = max(AGREEMENT * sum(counts.values()), len(votes.get(_ELSEWHERE, ())) + 1)
    return next((circrna for circrna, count in counts.items() if count >= needed), None)


class CircRNAs:
    def __init__(self, store: Store, catalogue: Catalogue) -> None:
        self._store, self._catalogue = store, catalogue
        self._names: dict[str, str] = {}

    @cached_property
    def aliases(self) -> dict[str, Name]:
        given = self._store.aliases(Kind.CIRCRNA, circrna_key)
        return {alias: parse_name(target) for alias, target in given.items()}

    @cached_property
    def cells(self) -> Cells:
        return Cells(self._store, *CIRCRNA_ROLES, "organism", "papers", "disease", "layout", filled=4)

    @cached_property
    def entries(self) -> list[Entry]:
        read = cache(read_claims)  # many papers describe a circRNA alike
        found = [
            Entry(claim, cell, count, papers, disease, layout == MIRNA_TABLE)
            for cell, ((*columns, papers, disease, layout), count) in enumerate(
                zip(self.cells.distinct, self.cells.counts, strict=True)
            )
            for claim in read(*columns)
        ]
        for first, others in self._catalogue.synonyms():
            found += map(Entry, read_claims(first, others))
        return found

    def _aliased(self, claim: Claim) -> Name | None:
        if not self.aliases:
            return None
        return next((self.aliases[name.id] for name in claim.names if name.id in self.aliases), None)

    def _stated(self, claim: Claim, any_build: bool = False) -> Match | None:
        if target := self._aliased(claim):
            found = stated(Claim((target,), position=target.position), self._catalogue)
            return found and Match(found.id, ALIAS)
        if self.aliases:
            claim = claim._replace(synonyms=tuple(self.aliases.get(each.id, each) for each in claim.synonyms))
        found = stated(claim, self._catalogue, any_build)
        return found and self._renamed(found)

    def _renamed(self, found: Match) -> Match:
        """An alias for an ID holds for every name that leads to that ID."""
        return (found.id in self.aliases and self._stated(Claim((parse_name(found.id),)))) or found

    @cached_property
    def _statements(self) -> list[Match | None]:
        stated_by = cache(partial(self._stated, any_build=True))
        return [stated_by(entry.claim) for entry in self.entries]

    @cached_property
    def _votes(self) -> Votes:
        votes: Votes = defaultdict(lambda: defaultdict(set))
        for entry, found in zip(self.entries, self._statements, strict=True):
            claim = entry.claim
            if found or (claim.position and claim.lead.species == HUMAN and len(self._catalogue.table)):
                for name in claim.every_name:
                    if name.scheme not in (Scheme.CIRCBASE, Scheme.POSITION):
                        votes[name.id][found.id if found else _ELSEWHERE].add(entry.voter)
        for each in votes.values():  # a paper that one database identifies is no dissent in another
            if _ELSEWHERE in each:
                each[_ELSEWHERE] -= {voter for key in each.keys() - {_ELSEWHERE} for voter in each[key]}
        return votes

    def _learned(self, name: Name) -> Match | None:
        """What a name means where its row does not say."""
        if name.id in self.aliases:
            return None
        if votes := self._votes.get(name.id):
            winner = _winner(votes)
            return Match(winner, AGREED) if winner and self._confirmed(name, votes[winner]) else None
        if listed := self._catalogue.by_name(name):
            return listed
        if len(only := self._isoforms(name)) == 1:
            return Match(only[0], "the gene's only circRNA")
        return None

    def _confirmed(self, name: Name, voters: set[str]) -> bool:
        """Two papers on one gene's circRNAs often mean different ones, so one does not speak for the rest."""
        one_paper = len(voters) == 1 and not min(voters).startswith(_NO_PAPER)
        return not (one_paper and len(self._isoforms(name)) > 1)

    def _listed_id(self, name: Name) -> str | None:
        listed = name if name.scheme == Scheme.CIRCBASE else self._catalogue.by_name(name)
        return listed.id if listed else None

    def _isoforms(self, name: Name) -> list[str]:
        return self._catalogue.isoforms(name.gene) if name.gene and name.species == HUMAN else []

    @cached_property
    def _links(self) -> dict[str, Name]:
        """Names that nothing identifies, each tied to the more telling name that its rows also give."""
        votes: Votes = defaultdict(lambda: defaultdict(set))
        names: dict[str, Name] = {}
        for entry, found in zip(self.entries, self._statements, strict=True):
            if not found and len(entry.claim.every_name) > 1 and not self._aliased(entry.claim):
                if any(map(self._listed_id, entry.claim.every_name)):
                    continue  # the row offered an ID, and it did not fit
                best = min(entry.claim.every_name, key=lambda name: name[:2])
                names[best.id] = min(best, names.get(best.id, best), key=lambda name: name[:5])
                for name in entry.claim.every_name:
                    if name.id != best.id and name.id not in self._votes and name.id not in self.aliases:
                        votes[name.id][best.id].add(entry.voter)
        return {name: names[winner] for name, each in votes.items() if (winner := _winner(each))}

    def _by_name(self, name: Name, build: str = "") -> Match:
        rule = AS_WRITTEN
        while not (found := self._learned(name)) and name.id in self._links:
            name, rule = self._links[name.id], "synonym in the evidence"
        if found:
            return self._renamed(found)
        if name.position and build not in ("", HG19) and name.species == HUMAN:
            lifted = self._catalogue.in_hg19(name.position, build)
            return Match(str(lifted) if lifted else f"{build}:{name.id}", rule)
        fits = self._votes.get(name.id, {}).keys() - {_ELSEWHERE}
        if self._catalogue.by_name(name):  # disputed six digits must not take the listed name as their ID
            return Match(name.id.removeprefix("hsa_"), ambiguous(fits or [name.id]))
        return Match(name.id, ambiguous(fits) if len(fits) > 1 else rule)

    def _inferred(self, claim: Claim) -> Match:
        if target := self._aliased(claim):
            return Match(self._by_name(target).id, ALIAS)
        found = self._by_name(claim.lead, claim.build)
        if found.id == claim.lead.id:
            # A gene's name is too vague to identify a numbered circRNA, but not the other way round.
            for name in claim.every_name[1:]:
                other = self._learned(name) if name.scheme < Scheme.GENE else None
                if other and not self._catalogue.outside(other.id, claim.lead.gene):
                    return self._renamed(Match(other.id, "synonym in the row"))
        return found

    @cached_property
    def matches(self) -> list[Match]:
        """One per entry. A bare name follows the rows that give it an ID for the same paper."""
        by_paper: dict[tuple[str, str], set[str]] = defaultdict(set)
        pairs = list(zip(self.entries, self._statements, strict=True))
        for entry, found in pairs:
            if found and entry.papers:
                for name in entry.claim.every_name:
                    by_paper[name.id, entry.papers].add(found.id)
        matches, inferred = [], cache(self._inferred)
        for entry, found in pairs:
            if not found and not self._aliased(entry.claim):
                same = by_paper.get((entry.claim.lead.id, entry.papers), ())
                found = Match(min(same), "same name and paper") if len(same) == 1 else None
            matches.append(found or inferred(entry.claim))
        self._follow_entries(matches)
        return matches

    def _follow_entries(self, matches: list[Match]) -> None:
        """CircR2Disease's miRNA table repeats only the name and disease of the entry that it extends."""
        followers = [
            place
            for place, entry in enumerate(self.entries)
            if entry.follows_entries and not self._statements[place] and not self._aliased(entry.claim)
        ]
        wanted = {self.entries[place].claim.lead.id for place in followers}
        meant: dict[tuple[str, str], set[str]] = defaultdict(set)
        for entry, match in zip(self.entries, matches, strict=True):
            for name in entry.claim.every_name if entry.papers else ():
                for text in (name.written, name.id) if name.id in wanted else ():
                    meant[text, normal_disease(entry.disease)].add(match.id)
        for place in followers:
            lead, disease = self.entries[place].claim.lead, normal_disease(self.entries[place].disease)
            same = meant.get((lead.written, disease)) or meant.get((lead.id, disease), set())
            if len(same) == 1 and matches[place].id not in same:
                matches[place] = Match(min(same), "matching entry")

    def evidence(self) -> Iterator[tuple[Entry, Match]]:
        return (pair for pair in zip(self.entries, self.matches, strict=True) if pair[0].rows)

    @cached_property
    def mentions(self) -> pd.DataFrame:
        found: list[list[Mention]] = [[] for _ in self.cells.distinct]
        for entry, match in self.evidence():
            lead = entry.claim.lead
            found[entry.cell].append(Mention(lead.written, *match, lead.id, lead.species))
        return self.cells.spread(
            [
                each or [Mention(cell[0])] * bool(cell[0])
                for each, cell in zip(found, self.cells.distinct, strict=True)
            ]
        )

    @cached_property
    def entries_of(self) -> dict[str, list[Entry]]:
        """The nodes that the evidence makes."""
        found = defaultdict(list)
        for entry, match in self.evidence():
            found[match.id].append(entry)
        return dict(found)

    def spellings(self, circrna: str) -> Iterator[tuple[Name, int]]:
        """A node's names, less the synonyms that belong to another circRNA."""
        for entry in self.entries_of.get(circrna, ()):
            for name in entry.claim.every_name:
                if name is entry.claim.lead or self._listed_id(name) in (None, circrna):
                    yield name, entry.rows

    def name(self, circrna: str) -> str:
        """The most used name that a reader would know, such as circHIPK3; else the ID."""
        if circrna not in self._names:
            self._names[circrna] = self._most_used_name(circrna)
        return self._names[circrna]

    def _most_used_name(self, circrna: str) -> str:
        readable: dict[str, Counter[str]] = defaultdict(Counter)
        for name, count in self.spellings(circrna):
            if name.scheme >= Scheme.OTHER and not _SERIAL.fullmatch(name.id):
                readable[name.id][name.written] += count
        chosen = most_used({key: each.total() for key, each in readable.items()})
        if not chosen:
            return circrna
        listed = chosen.startswith("circ") and (
            chosen in readable[chosen] or self._catalogue.is_host(chosen[4:])
        )
        return chosen if listed else most_used(readable[chosen])

    @cached_property
    def _by_text(self) -> dict[str, str]:
        return {circrna.casefold(): circrna for circrna in sorted(self.entries_of)}

    @cached_property
    def _made(self) -> dict[str, set[str]]:
        """For each spelling and normalised name, the nodes of the rows that use it."""
        made = defaultdict(set)
        for entry, match in self.evidence():
            for name in entry.claim.every_name:
                if name.scheme != Scheme.CIRCBASE:
                    made[name.id].add(match.id)
                    made[name.written.casefold()].add(match.id)
        return made

    def listed(self, claim: Claim) -> Match:
        """By the reference tables alone, as models must have it; an unlisted name is its normalised self."""
        lead = self._aliased(claim) or claim.lead
        return self._stated(claim) or self._catalogue.by_name(lead) or Match(lead.id, AS_WRITTEN)

    def find(self, claim: Claim) -> Match:
        """The circRNA that a user means. Unlike a row of evidence, an unknown name gets no ID."""
        lead = claim.lead
        text, lifted = lead.written.casefold(), lead.position and claim.build not in ("", HG19)
        if ":" in text and not lead.position and text in self._by_text:  # mouse:hsa_circ_0000284
            return Match(self._by_text[text], "ID")
        if found := self._stated(claim):
            return found
        found = self._inferred(claim)
        if text in self._by_text and found.id != self._by_text[text] and not lifted and not claim.synonyms:
            return Match(self._by_text[text], "ID")
        identified = found.id != lead.id and not lifted and not found.matched_by.startswith(AMBIGUOUS)
        if found.id in self.entries_of or found.matched_by == ALIAS or identified:
            return found
        if made := (not lifted and (self._made.get(lead.id) or self._made.get(text))):
            return Match(min(made), AGREED) if len(made) == 1 else Match("", ambiguous(made))
        if isoforms := self._isoforms(lead):
            return Match("", ambiguous(isoforms))
        return UNKNOWN if found.matched_by == AS_WRITTEN else found._replace(id="")
