"""Boosted trees and a logistic regression, trained to find the pairs of hidden papers."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from cda.errors import NotEnoughDataError
from cda.evaluate.protocols import deal, pair_citations, pair_list_rows, testable
from cda.graph import Snapshot, mask_of
from cda.models import Model
from cda.ranker.features import feature_parts
from cda.ranker.scorer import RankerScorer
from cda.ranker.space import Space
from cda.ranker.table import FeatureTable
from cda.ranker.trees import SPLITS, tree_arrays
from cda.schema import ASSOCIATED, Kind
from cda.settings import setting

FEWEST_POSITIVES = 30


@dataclass(frozen=True)
class Ranker(Model):
    title: ClassVar[str] = "Ranker"

    folds: int = setting(5, 2, 100)
    trees: int = setting(100, 1, 2000)

    def fit(self, snapshot: Snapshot, seed: int = 0, device: str = "cpu") -> RankerScorer:
        snapshot = replace(snapshot, half_paths={})
        snapshot = snapshot.without(pair_list_rows(snapshot))
        space, rng, pairs = Space.of(snapshot), np.random.default_rng(seed), snapshot.edges[ASSOCIATED]
        parts = feature_parts(snapshot, space)
        names = list(dict.fromkeys(key.split("/")[0] for key in parts if "/" in key))
        circrnas, diseases = space.places[Kind.CIRCRNA][pairs.start], space.places[Kind.DISEASE][pairs.end]
        cited, pmids = pair_citations(snapshot)
        paperless = np.setdiff1d(np.arange(len(pairs)), cited)
        rows, labels, found = [], [], np.zeros(len(pairs), dtype=bool)
        for groups in deal(np.concatenate([np.unique(pmids), -1 - paperless]), self.folds, rng):
            hidden = snapshot.rows_behind(groups[groups >= 0])
            hidden |= snapshot.rows_naming(mask_of(-1 - groups[groups < 0], len(pairs)))
            left = ~pairs.left_by(hidden[pairs.supporting_row])
            studied = mask_of(circrnas[~left], len(space.circrnas))
            lost = left & testable(snapshot) & (studied | space.catalogued)[circrnas]
            if not lost.any():
                continue
            found |= lost
            table = FeatureTable(names, feature_parts(snapshot.without(hidden, groups), space))
            pools = [np.flatnonzero(each) for each in (studied, space.catalogued & ~studied) if each.any()]
            drawn = np.concatenate([rng.choice(pool, 8 * lost.sum()) for pool in pools])
            beside = np.tile(diseases[lost], 8 * len(pools))
            beside[::4] = rng.choice(np.unique(diseases), len(beside[::4]))
            unknown = ~np.isin(drawn << 32 | beside, circrnas << 32 | diseases)
            chosen = np.append(circrnas[lost], drawn[unknown]), np.append(diseases[lost], beside[unknown])
            rows.append(np.stack(table.columns(*chosen), axis=1))
            labels.append(np.arange(len(chosen[0])) < lost.sum())
        if found.sum() < FEWEST_POSITIVES or np.concatenate(labels).all():
            raise NotEnoughDataError(
                f"The ranker needs {FEWEST_POSITIVES} associations that it could have predicted from other "
                f"papers, and the graph has {found.sum()}. Load {ASSOCIATED.supplied_by}."
            )
        features, label = np.concatenate(rows).astype(float), np.concatenate(labels)
        centres, scales = features.mean(axis=0), features.std(axis=0) + 0.05
        linear = LogisticRegression(C=0.05, solver="newton-cholesky").fit(
            (features - centres) / scales, label
        )
        boosted = HistGradientBoostingClassifier(
            max_iter=self.trees, max_leaf_nodes=SPLITS + 1, learning_rate=0.06, early_stopping=False
        ).fit(features, label)
        weights = linear.coef_[0] / scales / 2
        weights[names.index("disease_circrnas")] += 0.7
        if space.catalogued.any():
            weights[names.index("studied")] += np.log(len(space.circrnas) / len(set(circrnas))) / np.log(2)
        parts |= tree_arrays([trees[0].nodes for trees in boosted._predictors], 0.5)
        intercept = (linear.intercept_[0] + boosted._baseline_prediction.item()) / 2
        parts |= {"weights": weights, "centres": centres, "intercept": np.array(intercept)}
        details = {"features": {name: name.replace("_", " ") for name in names}, "notes": []}
        return RankerScorer(space.circrnas, space.diseases, parts, details)
