"""One revision of the graph as it may leave the lab: without what only unpublished rows say."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from cda import schema
from cda.api.context import View
from cda.api.published import PublishedTables
from cda.cypher.knowledge import read_aliases
from cda.cypher.paths import PathReader, circrnas_of_rows
from cda.identity import Identity
from cda.report.edges import Edge, read_support
from cda.schema import Kind
from cda.shortlist import trust
from cda.shortlist.knowledge import Knowledge
from cda.tables import EVIDENCE


class PublishedView(View):
    def __init__(self, whole: View, hidden: Sequence[int]) -> None:
        """`hidden` holds the IDs of the unpublished evidence rows."""
        super().__init__(whole.transaction)
        self.tables, self._whole = whole.tables, whole
        self._published = PublishedTables(whole.tables)
        self.identity = Identity(self._published)
        self._touched = circrnas_of_rows(self.transaction, hidden)
        # A node's very ID can be the lab's own name for it.
        self._private = set(self._touched) - self._public_ids(self._touched)
        self.reader = PathReader(self.transaction, hidden, self._private)

    def _public_ids(self, circrnas: list[str]) -> set[str]:
        found = self.identity.resolve(Kind.CIRCRNA, circrnas)
        return set(found["id"][found["id"] == found["input"]])

    @cached_property
    def knowledge(self) -> Knowledge:
        findings = self._whole.knowledge.findings
        findings = findings[~findings["unpublished"] & ~findings["circrna"].isin(self._private)].copy()
        touched = findings["circrna"].isin(self._touched)
        described = self.identity.describe_circrnas(findings["circrna"][touched])
        findings.loc[touched, ["circrna_name", "host_gene"]] = described[["name", "host_gene"]].to_numpy()
        findings["disease_name"] = findings["disease"].map(
            self.names(Kind.DISEASE, findings["disease"].unique())
        )
        touched &= ~findings["negative"]
        edges = [
            Edge(schema.ASSOCIATED, *pair) for pair in findings[["circrna", "disease"]][touched].to_numpy()
        ]
        support = read_support(self.reader, edges)
        findings.loc[touched, "direction"] = [support[edge].direction for edge in edges]
        return Knowledge(findings, self.relatives)

    def describe_circrnas(self, ids: pd.Index) -> pd.DataFrame:
        return self.identity.describe_circrnas(ids)

    def found_only_here(self, disease: str) -> set[str]:
        """The circRNAs that the lab has found in this disease, and no paper has."""
        return self._whole.knowledge.published(disease) - self.knowledge.published(disease)

    def names(self, kind: Kind, ids: Sequence[str]) -> dict[str, str]:
        """A node's stored name is its most used spelling, which may be the lab's."""
        if kind is Kind.CIRCRNA:
            return self.identity.describe_circrnas(ids)["name"].to_dict()
        if kind is Kind.DISEASE:
            found = self.identity.resolve(kind, ids)
            return dict(zip(ids, found["name"].where(found["name"] != "", found["input"]), strict=True))
        return self.reader.names(kind, ids)

    def with_public_searches(self, rows: pd.DataFrame) -> pd.DataFrame:
        """PubMed links that search only for spellings that some published row has."""
        touched = rows["circrna"].isin(self._touched).to_numpy()
        cells = self._published.get(EVIDENCE, ["circrna", "synonyms"])
        written = "\n".join([*cells["circrna"].unique(), *cells["synonyms"].unique()])
        aliases = read_aliases(self.transaction, Kind.CIRCRNA, rows["circrna"][touched].tolist())
        searches = rows["pubmed_search"].to_numpy(dtype=object, copy=True)
        for place in np.flatnonzero(touched):
            row = rows.iloc[place]
            found = self.identity.resolve(
                Kind.CIRCRNA, [each for each in aliases[row["circrna"]] if each in written]
            )
            public = found["input"][found["id"] == row["circrna"]]
            searches[place] = trust.pubmed_search(
                [row["circrna_name"], row["circrna"], *public], row["disease_name"]
            )
        return rows.assign(pubmed_search=searches)
