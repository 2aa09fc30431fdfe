"""What to tell the user: near matches, and what a source left unresolved. Nothing here changes an ID."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from cda.builds import HG19, HG38
from cda.columns import records, values
from cda.identity.catalogue import Catalogue
from cda.identity.mentions import AMBIGUOUS, AS_WRITTEN
from cda.identity.numbered import KEYS
from cda.identity.positions import Position, parse_position, read_build
from cda.identity.resolvers import Resolvers
from cda.identity.text import clean
from cda.schema import HUMAN, Kind
from cda.tables import EVIDENCE

NEEDS_CHAIN = "Ingest UCSC's chain file hg38ToHg19.over.chain.gz, which `cda fetch` can download."
_NEAR, _VERY_NEAR = 72, 86  # similarity, of 100
_EVIDENCE_BONUS = 6
_FEW_MATCH, _ENOUGH_TO_TELL, _SAMPLE = 0.1, 3, 500
_EXAMPLES = 5


def _listed_names(kind: Kind, resolvers: Resolvers) -> Iterable[str]:
    if kind == Kind.DISEASE:
        return resolvers.ontology.names.values()
    if kind == Kind.MIRNA:
        return resolvers.mirnas.human_names()
    return resolvers.genes.approved if kind == Kind.GENE else ()


def _nearest(name: str, choices: Sequence[str], cutoff: int) -> list[tuple[float, str]]:
    from rapidfuzz import fuzz, process, utils

    scorer = fuzz.token_sort_ratio if " " in name else fuzz.ratio
    found = process.extract(
        name, choices, scorer=scorer, processor=utils.default_process, score_cutoff=cutoff, limit=None
    )
    return [(score, choice) for choice, score, _ in found]


def suggest(kind: Kind, name: str, limit: int, resolvers: Resolvers) -> list[str]:
    lines = resolvers.all_mentions(kind)
    lines = lines[(lines["id"] != "") & (lines["species"] == HUMAN)]
    uses = dict(lines["id"].value_counts().items())
    ids = dict(sorted(records(lines[["written", "id"]].drop_duplicates()))) | {
        each: each for each in uses if ":" not in each
    }
    name = clean(name)[:200]
    scored = [
        (score + _EVIDENCE_BONUS, each) for score, each in _nearest(name, list(ids), _NEAR - _EVIDENCE_BONUS)
    ]
    scored += _nearest(name, list(_listed_names(kind, resolvers)), _NEAR)
    if len(words := set(name.lower().split())) and len(name) > 3:  # "gastric" for "gastric cancer"
        scored += [(_NEAR, each) for each in ids if words <= set(each.lower().split())]
    best: dict[str, str] = {}
    for _, each in sorted(
        scored, key=lambda pair: (-round(pair[0]), -uses.get(ids.get(pair[1]), 0), pair[1])
    ):
        if each.lower() not in map(str.lower, best.values()):
            best.setdefault(ids.get(each, each), each)
        if len(best) == limit:
            break
    return list(best.values())[:limit]


def build_warning(places: Sequence[tuple[Position, str]], catalogue: Catalogue) -> str | None:
    """Positions with their builds. Most junctions in any real list are catalogued."""
    if any(build == HG38 for _, build in places) and catalogue.chain is None:
        return f"Positions in hg38 stay unresolved for now. {NEEDS_CHAIN}"
    sample = sorted(set(places))[:: len(places) // _SAMPLE + 1]
    if len(sample) < _ENOUGH_TO_TELL or not len(catalogue.table):
        return None
    matched = sum(catalogue.by_position(*place) is not None for place in sample)
    if matched > _FEW_MATCH * len(sample):
        return None
    taken = sample[0][1] or HG19
    other = HG19 if taken == HG38 else HG38
    fit = sum(catalogue.by_position(position, other) is not None for position, _ in sample)
    advice = f" Read as {other}, {fit / len(sample):.0%} match." if fit > matched else ""
    if other == HG38 and catalogue.chain is None:
        advice = f" If they are hg38: {NEEDS_CHAIN}"
    return (
        f"Only {matched / len(sample):.0%} of the positions match a catalogued circRNA in {taken}, "
        f"so the genome build may be wrong.{advice}"
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _examples(texts: Sequence[str]) -> str:
    return "; ".join(texts[:_EXAMPLES]) + ("; ..." if len(texts) > _EXAMPLES else ".")


def _by_use(lines: pd.DataFrame) -> list[str]:
    counts = lines["written"].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return values(counts.index)


def _unusable(kind: Kind, lines: pd.DataFrame, resolvers: Resolvers) -> Iterable[str]:
    if len(lines := lines[lines["id"] == ""]):
        numbers = resolvers.store.get(EVIDENCE, "row")["row"].to_numpy()[lines["row"]]
        texts = [
            f"'{text[:60]}' (row {number})"
            for number, text in sorted(zip(numbers, values(lines["written"]), strict=True))
        ]
        yield (
            f"No {kind.word} could be read from {_count(len(texts), 'value')}, kept in the evidence "
            f"but linked to nothing: {_examples(texts)}"
        )


def _unresolved(kind: Kind, lines: pd.DataFrame, resolvers: Resolvers) -> Iterable[str]:
    """Worth saying only once there is a reference table to have missed."""
    if kind == Kind.GENE or not (
        resolvers.catalogue.has_positions if kind == Kind.CIRCRNA else _listed_names(kind, resolvers)
    ):
        return
    own = (lines["matched_by"] == AS_WRITTEN) | lines["matched_by"].str.startswith(AMBIGUOUS)
    if names := _by_use(lines[own & (lines["species"] == HUMAN)]):
        listed, texts = sorted(_listed_names(kind, resolvers)) if kind == Kind.DISEASE else [], []
        for name in names[:_EXAMPLES]:
            near = max(_nearest(name, listed, _VERY_NEAR), default=None) if listed else None
            texts.append(f"'{name}'" + (f" (did you mean '{near[1]}'?)" if near else ""))
        yield (
            f"{_count(len(names), f'{kind.word} name')} matched no single reference entry; each is a "
            f"node of its own, unless an alias table maps it: {_examples(texts + names[_EXAMPLES:])}"
        )


def _positions(source: str, in_source: np.ndarray, resolvers: Resolvers) -> list[tuple[Position, str]]:
    """A source's positions, with hg38 as the build of those that matched in it."""
    circrnas, places = resolvers.circrnas, []
    cells = circrnas.cells.used_by(in_source)
    for entry, match in circrnas.evidence():
        claim = entry.claim
        if entry.cell in cells and claim.position and claim.lead.species == HUMAN:
            places.append((claim.position, HG38 if match.matched_by.startswith(HG38) else claim.build))
    for table, column in (("positions", "position"), ("expression", "circrna")):
        rows = resolvers.store.get(table, column, "build", "source")
        rows = rows[rows["source"] == source]
        for text, build in records(rows[[column, "build"]].iloc[:: len(rows) // _SAMPLE + 1]):
            if position := parse_position(text):
                places.append((position, read_build(build)))
    return places


def _contradicted_aliases(source: str, resolvers: Resolvers) -> Iterable[str]:
    given = [alias for alias, name in resolvers.store.rows("aliases", "alias", "source") if name == source]
    for kind, key in KEYS.items() if given else ():
        targets = resolvers.store.alias_targets(kind, key)
        if names := sorted({f"'{alias}'" for alias in given if len(targets.get(key(alias), ())) > 1}):
            yield f"Aliases that have several {kind.word} targets are not used: {_examples(names)}"


def source_warnings(source: str, resolvers: Resolvers) -> list[str]:
    in_source = (resolvers.store.get(EVIDENCE, "source")["source"] == source).to_numpy()
    found = [build_warning(_positions(source, in_source, resolvers), resolvers.catalogue)]
    for kind in Kind if in_source.any() else ():
        lines = resolvers.all_mentions(kind)
        lines = lines[in_source[lines["row"]]]
        found += [*_unusable(kind, lines, resolvers), *_unresolved(kind, lines, resolvers)]
    return [each for each in (*found, *_contradicted_aliases(source, resolvers)) if each]
