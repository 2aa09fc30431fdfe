"""The reference tables with their names resolved, for models and for describing candidates."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cda.columns import among, records, values
from cda.identity.catalogue import one_row_each
from cda.identity.circrna_names import PLAIN_ID
from cda.identity.claims import read_claims
from cda.identity.disease_names import word_orders
from cda.identity.resolvers import Resolvers
from cda.schema import HUMAN, Kind

if TYPE_CHECKING:
    from cda.graph import Reference

_JUNCTION_FLANK = 30
_INHERITED_FORM = re.compile(
    r",? (?:susceptibility|familial|hereditary|somatic|nonpapillary)\b.*", re.IGNORECASE
)


def _dna(sequence: str) -> str:
    return sequence.upper().replace("U", "T")


def _diseases_in_title(title: str) -> set[str]:
    """OMIM describes a common disease under its inherited form: "GLIOMA SUSCEPTIBILITY 1; GLM1"."""
    name = title.partition(";")[0].strip()
    return {name, _INHERITED_FORM.sub("", name)}


class References:
    def __init__(self, resolvers: Resolvers) -> None:
        self._resolvers, self._store, self._catalogue = resolvers, resolvers.store, resolvers.catalogue

    def _circrna(self, name: str, build: str = "", from_evidence: bool = False) -> str:
        """By the reference tables alone unless `from_evidence`; "" if it is not one human circRNA."""
        claims = read_claims(name, build=build)
        if len(claims) != 1 or (claims[0].lead.species != HUMAN and not from_evidence):
            return ""
        circrnas = self._resolvers.circrnas
        found = circrnas.find(claims[0]) if from_evidence else circrnas.listed(claims[0])
        return found.id

    def _circrnas(self, names: pd.Series, builds: pd.Series | None = None) -> np.ndarray:
        ids = names.to_numpy(copy=True)
        plain = names.str.fullmatch(PLAIN_ID.pattern) & ~among(names, self._resolvers.circrnas.aliases.keys())
        rows = np.flatnonzero(~plain)
        given = [""] * len(rows) if builds is None else values(builds.iloc[rows])
        ids[rows] = [self._circrna(name, build) for name, build in zip(ids[rows], given, strict=True)]
        return ids

    def _host_ids(self, symbols: pd.Series) -> pd.Series:
        codes, distinct = symbols.factorize()
        genes = pd.array([self._resolvers.genes.host(symbol) for symbol in values(distinct)], dtype="str")
        return pd.Series(genes.take(codes), index=symbols.index)

    def _catalogue_table(self) -> pd.DataFrame:
        columns = ("circrna", "chrom", "start", "end", "strand", "length", "annotation", "host_gene")
        table = one_row_each(self._store.get("catalogue", *columns), "circrna")
        table = table.assign(host_gene=self._host_ids(table["host_gene"]))
        return table.set_index("circrna").rename_axis(None).sort_index()

    def _seen_in(self) -> pd.DataFrame:
        table = self._store.get("seen_in", "circrna", "samples")
        codes, cells = table["samples"].factorize()
        lists = [set(cell.split("\t")) for cell in values(cells)]
        named = values(self._store.get("sample_names", "sample")["sample"])
        samples = sorted(set(named).union(*lists) - {""})
        seen = np.array([[sample in each for sample in samples] for each in lists], dtype=bool)
        index = pd.Index(self._circrnas(table["circrna"]), dtype="str")
        frame = pd.DataFrame(seen.reshape(len(lists), len(samples))[codes], index, samples)[index != ""]
        return frame.sort_index() if frame.index.is_unique else frame.groupby(level=0).any()

    def _expression(self) -> dict[str, pd.DataFrame]:
        """Several probes of one circRNA are averaged."""
        table = self._store.get("expression", "matrix", "circrna", "build", "samples", "values")
        table = table.assign(id=pd.array(self._circrnas(table["circrna"], table["build"]), dtype="str"))
        matrices: dict[str, pd.DataFrame] = {}
        for (matrix, samples), rows in (
            table[table["id"] != ""].sort_values("circrna").groupby(["matrix", "samples"])
        ):
            frame = pd.DataFrame(np.stack(rows["values"].tolist()), rows["id"], str(samples).split("\t"))
            name = f"{matrix} ({len(matrices) + 1})" if matrix in matrices else str(matrix)
            matrices[name] = frame.groupby(level=0).mean().rename_axis(None)
        return matrices

    def sequences(self, kind: Kind, literature: bool) -> dict[str, str]:
        """Where sources disagree, the one that is not from the literature, and then the longest."""
        table = self._store.get("sequences", "kind", "name", "sequence", "from_literature")
        table = table[(table["kind"] == kind.value) & (literature | ~table["from_literature"])]
        if kind == Kind.MIRNA:
            names = table["name"]
            table = table[names.str.startswith("hsa-") | ~names.str.match(r"[a-z][a-z0-9]{2,5}-")]
        found: dict[str, str] = {}
        rows = records(table[["name", "sequence", "from_literature"]])
        for name, sequence, _ in sorted(rows, key=lambda row: (row[2], -len(row[1]), row[1])):
            if kind == Kind.CIRCRNA:
                found.setdefault(self._circrna(name, from_evidence=literature), _dna(sequence))
            elif (mention := self._resolvers.mirnas.mention(name)).species == HUMAN:
                found.setdefault(mention.id, _dna(sequence))
        found.pop("", None)
        return dict(sorted(found.items()))

    def _phenotype_diseases(self, phenotypes: set[str]) -> dict[str, set[str]]:
        """The diseases that each OMIM entry describes: by any cross-reference, and by its title."""
        ontology, diseases = self._resolvers.ontology, defaultdict(set)
        for curie, term in ontology.citing(phenotypes):
            diseases[curie].add(term)
        titles = [
            (curie, name)
            for curie, title in self._store.rows("phenotypes", "id", "name")
            if curie in phenotypes
            for name in _diseases_in_title(title)
        ]
        matches = self._resolvers.diseases.listed(name for _, name in titles)
        for curie, name in titles:
            if ontology.name(matches[name]):
                diseases[curie].add(matches[name])
        for curie, name in [title for title in titles if not diseases[title[0]]]:
            diseases[curie] |= set(word_orders(name)[:2])  # the IDs that a node with no term may have
        return diseases

    def _phenotype_similarity(self) -> pd.DataFrame:
        """A disease with several OMIM entries takes the closest pair's score."""
        table = self._store.get("phenotype_similarity", "first", "second", "score")
        phenotypes = {*values(table["first"]), *values(table["second"])}
        diseases, scores = self._phenotype_diseases(phenotypes), dict[tuple[str, str], float]()
        itself = ((phenotype, phenotype, 1.0) for phenotype in phenotypes)
        for first, second, score in (*records(table), *itself):
            for one in diseases[first]:
                for other in diseases[second] - {one}:
                    pair = (one, other) if one < other else (other, one)
                    scores[pair] = max(score, scores.get(pair, score))
        rows = [(*pair, score) for pair, score in sorted(scores.items()) if all(pair)]
        return pd.DataFrame(rows, columns=["first", "second", "score"]).astype(table.dtypes.to_dict())

    def for_models(self) -> "Reference":
        from cda.graph import Reference

        ontology = self._resolvers.ontology
        return Reference(
            catalogue=self._catalogue_table(),
            seen_in=self._seen_in(),
            on_array=pd.Index(self._catalogue.probes["circrna"].unique(), dtype="str").sort_values(),
            expression=self._expression(),
            sequences=self.sequences(Kind.CIRCRNA, False) | self.sequences(Kind.MIRNA, False),
            phenotype_similarity=self._phenotype_similarity(),
            terms=pd.DataFrame(sorted(ontology.names.items()), columns=["id", "name"], dtype="str"),
            term_parents=pd.DataFrame(
                ontology.hierarchy.links(ontology.names), columns=["id", "parent"], dtype="str"
            ),
        )

    @cached_property
    def circrna_sequences(self) -> dict[str, str]:
        return self.sequences(Kind.CIRCRNA, literature=True)

    def junctions(self) -> pd.Series:
        """A probe spans the junction. In a spliced sequence, it joins the end to the start."""
        probes = self._catalogue.probes[["circrna"]].assign(
            junction=self._store.get("probes", "junction")["junction"]
        )
        spliced = {
            circrna: sequence[-_JUNCTION_FLANK:] + sequence[:_JUNCTION_FLANK]
            for circrna, sequence in self.circrna_sequences.items()
        }
        return pd.Series(spliced | dict(sorted(records(probes[probes["junction"] != ""]))), dtype="str")

    def describe(self, ids: Iterable[str]) -> pd.DataFrame:
        index, resolvers = (
            pd.Index(list(ids) if not isinstance(ids, pd.Index) else ids, dtype="str"),
            self._resolvers,
        )
        table = self._catalogue.table
        rows = self._catalogue.rows(values(index))
        listed = table.iloc[rows[rows >= 0]].set_axis(np.flatnonzero(rows >= 0))
        position = listed["chrom"] + ":" + listed["start"].astype("str") + "-" + listed["end"].astype("str")
        frame = pd.DataFrame(
            {
                "host_gene": self._host_ids(listed["host_gene"]),
                "position": position,
                "strand": listed["strand"],
                "length": listed["length"],
            }
        ).reindex(range(len(index)))
        frame = frame.fillna({"host_gene": "", "position": "", "strand": "", "length": 0}).astype(
            {"length": "int64"}
        )
        names, nodes = values(index), resolvers.circrnas.entries_of
        numbered = resolvers.numbered[Kind.CIRCRNA]
        others = [row for row, circrna in enumerate(names) if circrna in nodes or rows[row] < 0]
        places = [resolvers.position(names[row]) for row in others]
        frame.loc[others, "host_gene"] = [resolvers.host(names[row]) for row in others]
        frame.loc[others, "position"] = [str(place or "") for place in places]
        frame.loc[others, "strand"] = [place.strand if place else "" for place in places]
        for row in others:
            names[row] = ("#" in names[row] and numbered.names.get(names[row])) or resolvers.circrnas.name(
                names[row]
            )
        frame.insert(0, "name", pd.array(names, dtype="str"))
        return frame.set_axis(index).assign(junction=self.junctions().reindex(index).fillna("").array)
