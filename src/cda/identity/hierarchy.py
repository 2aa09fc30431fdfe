"""The disease hierarchy, without the cycles that joining two ontologies would make."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

Links = Mapping[str, Iterable[str]]


def _reach(links: Links, starts: Iterable[str]) -> set[str]:
    reached: set[str] = set()
    waiting = list(starts)
    while waiting:
        for term in links.get(waiting.pop(), ()):
            if term not in reached:
                reached.add(term)
                waiting.append(term)
    return reached


def _on_or_above_cycles(parents: Links) -> set[str]:
    """What is left once leaves have been taken off for as long as there are any."""
    children: dict[str, int] = defaultdict(int)
    for above in parents.values():
        for parent in above:
            children[parent] += 1
    leaves = [term for term in parents if term not in children]
    while leaves:
        for parent in parents.get(leaves.pop(), ()):
            children[parent] -= 1
            if not children[parent]:
                leaves.append(parent)
    return {term for term, count in children.items() if count}


class Hierarchy:
    def __init__(self, links: list[tuple[bool, str, str]]) -> None:
        """Links are (yields, child, parent). Those that yield are the ones dropped to break a cycle."""
        self.parents: dict[str, set[str]] = defaultdict(set)
        for _, child, parent in links:
            if child != parent:
                self.parents[child].add(parent)
        doubtful = _on_or_above_cycles(self.parents)
        for term in doubtful:
            self.parents.pop(term, None)
        for _, child, parent in sorted(link for link in links if link[1] in doubtful):
            if child != parent and child not in self.ancestors([parent]):
                self.parents[child].add(parent)

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        children = defaultdict(list)
        for child, parents in self.parents.items():
            for parent in parents:
                children[parent].append(child)
        return children

    def with_leaves(self, parents: Mapping[str, str]) -> "Hierarchy":
        grown = Hierarchy([])
        grown.parents = self.parents | {leaf: {parent} for leaf, parent in parents.items()}
        return grown

    def ancestors(self, terms: Iterable[str]) -> set[str]:
        return _reach(self.parents, terms)

    def descendants(self, terms: Iterable[str]) -> set[str]:
        return _reach(self._children, terms)

    def links(self, children: Iterable[str]) -> list[tuple[str, str]]:
        return sorted((child, parent) for child in children for parent in self.parents.get(child, ()))
