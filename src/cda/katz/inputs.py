"""What KATZHCDA reads besides the associations: expression profiles and phenotype similarity."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cda.graph import Floats, Snapshot

_FEWEST_SAMPLES = 3  # any two points correlate perfectly


@dataclass(frozen=True)
class SideData:
    expression: Floats  # Z, circRNAs by samples: Z Z' is the expression similarity EP
    phenotype: Floats  # DP, diseases by diseases
    matrices: tuple[str, ...]  # the expression matrices that cover a circRNA

    @classmethod
    def of(cls, snapshot: Snapshot) -> "SideData":
        circrnas, diseases = snapshot.scope_ids()
        tables = sorted(snapshot.reference.expression.items())
        blocks = {name: block for name, table in tables if (block := standardised(table, circrnas)).any()}
        # Samples of different studies are not comparable, so each matrix is standardised by itself.
        profiles = _unit_rows(np.hstack([np.empty((len(circrnas), 0)), *blocks.values()]))
        return cls(profiles, _phenotype(snapshot.reference.phenotype_similarity, diseases), tuple(blocks))

    def notes(self) -> list[str]:
        circrnas, diseases = self.expression.any(axis=1), self.phenotype.diagonal() > 0
        source = (
            ", ".join(f"matrix '{name}'" for name in self.matrices) or "load an expression matrix to add it"
        )
        advice = "" if diseases.any() else " (load MimMiner and Mondo's OMIM mapping to add it)"
        return [
            f"Expression similarity covers {circrnas.sum():,} of {circrnas.size:,} circRNAs ({source}).",
            f"Phenotype similarity covers {diseases.sum():,} of {len(diseases):,} diseases{advice}.",
        ]


def standardised(table: pd.DataFrame, circrnas: pd.Index) -> Floats:
    """Rows whose dot products are Pearson correlations. A missing value takes its row's mean."""
    values = table.reindex(circrnas).astype(float).replace([np.inf, -np.inf], np.nan)
    varies = (values.count(axis=1) >= _FEWEST_SAMPLES) & (values.max(axis=1) > values.min(axis=1))
    centred = values.sub(values.mean(axis=1), axis=0).fillna(0.0).to_numpy()
    return _unit_rows(centred * varies.to_numpy()[:, None])


def _unit_rows(rows: Floats) -> Floats:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1.0)


def _phenotype(pairs: pd.DataFrame, diseases: pd.Index) -> Floats:
    first, second = diseases.get_indexer(pairs["first"]), diseases.get_indexer(pairs["second"])
    both = (first >= 0) & (second >= 0)
    similarity = np.zeros((len(diseases), len(diseases)))
    similarity[first[both], second[both]] = pairs["score"].to_numpy(dtype=float)[both]
    similarity = np.maximum(similarity, similarity.T)
    listed = np.concatenate([first[first >= 0], second[second >= 0]])
    similarity[listed, listed] = 1.0
    return similarity
