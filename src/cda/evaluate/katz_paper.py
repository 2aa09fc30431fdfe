"""The experiments of the KATZHCDA paper (Fan et al. 2018), on the nearest rebuild of its data set."""

from dataclasses import dataclass, replace
from itertools import product
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from cda.baselines.degree import DISEASE_DEGREE, Degree
from cda.evaluate.experiments import chosen_parts, data_row, size_rows
from cda.evaluate.leave_one_out import cells_of
from cda.evaluate.output import Output, curve_label, papers_by_pair
from cda.evaluate.ranks import outscoring, tolerance_of
from cda.evaluate.trial import Row, Trial, pair_table
from cda.graph import Floats, Mask, Snapshot, association_scope, mask_of
from cda.katz.inputs import SideData, standardised
from cda.katz.model import Katz
from cda.katz.network import Network, leave_one_out
from cda.progress import log, task
from cda.protocols import KFold, LeaveOneOut, pair_citations
from cda.schema import ASSOCIATED, Kind
from cda.settings import setting

_PAPER_SIZE = (312, 275, 36)  # pairs, circRNAs, diseases
_PAPER_PROFILES = 149
_LAST_PAPER_OF_V1 = 29_620_241
_BASELINES = {"degree": Degree(), **DISEASE_DEGREE}
_KS = (2, 3, 4)
_STEPS = [step / 10 for step in range(11)]
# Its Tables 1 and 2: mean 5-fold AUC by (alpha, beta), for each k.
_PUBLISHED_FOLDS = {
    (1.0, 0.0): (0.3256, 0.3184, 0.3922),
    (1.0, 1.0): (0.4258, 0.4106, 0.3914),
    (0.0, 0.0): (0.7405, 0.7659, 0.7786),
    (0.0, 1.0): (0.7647, 0.7799, 0.7936),
    (0.5, 0.8): (0.7616, 0.7764, 0.7833),
    (0.6, 0.7): (0.7561, 0.7710, 0.7763),
}
# Its best leave-one-out AUC for each k, by (alpha, beta, k).
_PUBLISHED_BEST = {(0.5, 0.8, 2): 0.8469, (0.6, 0.7, 3): 0.8443, (0.6, 0.7, 4): 0.8438}


@dataclass(frozen=True)
class KatzPaper:
    name: ClassVar[str] = "katzhcda-paper"

    parts: str = setting("all")
    repeats: int = setting(100, 1, 1000)

    def run(self, snapshot: Snapshot, seed: int, output: Output) -> list[Row]:
        rebuilt, how = rebuild(snapshot)
        experiments = {
            "loocv": lambda: _similarity_settings(rebuilt, seed, output),
            "kfold": lambda: _repeated_folds(rebuilt, KFold(repeats=self.repeats), seed, output),
            "grid": lambda: _grid(rebuilt, seed, output),
        }
        parts = chosen_parts(self.name, self.parts, list(experiments))
        LeaveOneOut().test_set(rebuilt, seed)  # refuses too little data before anything is written
        log.info("%s: %s", self.name, how)
        return [*_data_set(rebuilt, how, output), *(row for part in parts for row in experiments[part]())]


def rebuild(snapshot: Snapshot) -> tuple[Snapshot, str]:
    """Apply those of the paper's filters that bring the associations nearer to its data set's size."""
    edges, phenotypes = snapshot.edges[ASSOCIATED], snapshot.reference.phenotype_similarity
    circrnas, diseases = snapshot.ids[Kind.CIRCRNA][edges.start], snapshot.ids[Kind.DISEASE][edges.end]
    cited, pmids = pair_citations(snapshot)
    filters = {
        "a paper as old as CircR2Disease v1's": mask_of(cited[pmids <= _LAST_PAPER_OF_V1], len(edges)),
        "a circBase ID": np.asarray(circrnas.str.fullmatch(r"hsa_circ_\d{7}"), dtype=bool),
        "a disease in MimMiner": diseases.isin(phenotypes["first"]) | diseases.isin(phenotypes["second"]),
    }

    def distance(kept: Mask) -> float:
        size = np.array([kept.sum(), len(set(edges.start[kept])), len(set(edges.end[kept]))])
        return np.abs(np.log(size / _PAPER_SIZE)).sum() if kept.any() else np.inf

    kept = np.ones(len(edges), dtype=bool)
    applied: list[str] = []
    for name, passes in filters.items():
        if (kept & passes).any() and distance(kept & passes) <= distance(kept):
            kept, applied = kept & passes, [*applied, name]
    how = f"Kept the pairs with {', '.join(applied)}." if applied else "Kept every pair."
    if unused := [name for name in filters if name not in applied]:
        how += f" Requiring {' or '.join(unused)} would leave too few."
    scope = association_scope(snapshot.ids, edges.start[kept], edges.end[kept])
    return replace(snapshot, metapaths=(), half_paths={}, scope=scope).without_pairs(~kept), how


def _data_set(snapshot: Snapshot, how: str, output: Output) -> list[Row]:
    pairs, side, edges = snapshot.associations(), SideData.of(snapshot), snapshot.edges[ASSOCIATED]
    tables = {name: snapshot.reference.expression[name] for name in side.matrices}
    used = ", ".join(f"matrix '{name}' ({table.shape[1]} samples)" for name, table in tables.items())
    stand_in = f"In place of exoRBase's 90 samples: {used or 'nothing, as no loaded matrix covers them'}."
    rows = [
        *size_rows(snapshot, _PAPER_SIZE),
        data_row("circrnas_with_expression", side.expression.any(axis=1).sum(), _PAPER_PROFILES, stand_in),
        data_row("diseases_with_phenotype", side.phenotype.diagonal().sum(), None),
    ]
    rows[0]["note"] = how
    table = pair_table(snapshot, edges.start, edges.end)
    output.table("data_set", table.assign(pmids=papers_by_pair(snapshot)))
    output.figure("degrees", lambda plots: plots.degrees(pairs.sum(axis=1), pairs.sum(axis=0)))
    matrices = {}
    for name, matrix in tables.items():
        profiles = standardised(matrix, snapshot.scope_ids()[0])
        matrices[name] = pd.DataFrame(profiles[profiles.any(axis=1)], columns=matrix.columns)
    if matrices:
        output.figure("expression", lambda plots: plots.expression(matrices))
    return rows


def _similarity_settings(snapshot: Snapshot, seed: int, output: Output) -> list[Row]:
    """Its Figure 6: leave-one-out for each way of mixing the similarities."""
    settings = {
        _label(alpha, beta, k): (alpha, beta, k) for k, (alpha, beta) in product(_KS, _PUBLISHED_FOLDS)
    }
    models = {label: Katz(alpha=alpha, beta=beta, k=k) for label, (alpha, beta, k) in settings.items()}
    trial = Trial(snapshot, LeaveOneOut(), {**models, **_BASELINES}, seed).run()
    rows = [
        row | {"metric": "loocv_auc", "published": _PUBLISHED_BEST.get(settings.get(row["model"], (0, 0, 0)))}
        for row in trial.results(["auc"], novel=False)
    ]
    panels: dict[str, dict[str, pd.DataFrame]] = {}
    for k in _KS:
        curves = {rf"$\alpha$ = {a:g}, $\beta$ = {b:g}": _label(a, b, k) for a, b in _PUBLISHED_FOLDS}
        curves |= {curve_label(name, trial.models[name]): name for name in _BASELINES}
        panels[f"Leave-one-out, k = {k}"] = {label: trial.placed[name] for label, name in curves.items()}
    output.table("leave_one_out", pd.DataFrame(rows))
    output.figure("roc", lambda plots: plots.roc(panels))
    return rows


def _repeated_folds(snapshot: Snapshot, protocol: KFold, seed: int, output: Output) -> list[Row]:
    """Its Tables 1 and 2. This is `kfold`, with one walk serving every k."""
    pairs, side, tests = snapshot.associations(), SideData.of(snapshot), protocol.test_sets(snapshot, seed)
    unknown, aucs = pairs.toarray() == 0, []
    with task("KATZHCDA, 5-fold", len(tests)) as advance:
        for test in tests:
            cells = cells_of(snapshot, test)
            left = pairs - sparse.csr_array((np.ones(len(test)), cells), shape=pairs.shape)
            matrices = []
            for alpha, beta in _PUBLISHED_FOLDS:
                network = Network(left, side, alpha, beta)
                matrices += [network.dense(walks) for walks in network.walk(max(_KS), Katz.gamma)][1:]
            matrices += [each.product(left.sum(axis=1), left.sum(axis=0)) for each in _BASELINES.values()]
            aucs.append([_auc(scores[cells], scores, unknown) for scores in matrices])
            advance()
    by_repeat = np.reshape(aucs, (protocol.repeats, protocol.folds, -1)).mean(axis=1)
    published = {
        _label(*mix, k): auc
        for mix, each in _PUBLISHED_FOLDS.items()
        for k, auc in zip(_KS, each, strict=True)
    }
    rows = [
        {
            "model": label,
            "metric": "kfold_auc",
            "value": values.mean(),
            "sd": values.std(),
            "pairs": sum(map(len, tests[: protocol.folds])),
            "published": published.get(label),
            "note": f"SD {values.std():.4f} over {protocol.repeats} repeats.",
        }
        for label, values in zip([*published, *_BASELINES], by_repeat.T, strict=True)
    ]
    output.table("five_fold", pd.DataFrame(rows).drop(columns="note"))
    edges, held_out = snapshot.edges[ASSOCIATED], np.concatenate(tests)
    repeats, folds = np.divmod(np.repeat(np.arange(len(tests)), list(map(len, tests))), protocol.folds)
    splits = pair_table(snapshot, edges.start[held_out], edges.end[held_out])
    output.table("splits", splits.assign(repeat=repeats + 1, fold=folds + 1))
    return rows


def _grid(snapshot: Snapshot, seed: int, output: Output) -> list[Row]:
    """Its Figure 5."""
    pairs, side, found = snapshot.associations(), SideData.of(snapshot), []
    circrnas, diseases = cells_of(snapshot, LeaveOneOut().test_set(snapshot, seed))
    unknown = pairs.toarray() == 0
    with task("KATZHCDA, alpha by beta", len(_STEPS) ** 2) as advance:
        for alpha, beta in product(_STEPS, _STEPS):
            network = Network(pairs, side, alpha, beta, pairs.nnz - 1)
            for k in _KS:
                each = zip(
                    circrnas, diseases, leave_one_out(network, k, Katz.gamma, circrnas, diseases), strict=True
                )
                aucs = [_auc(scores[row, [column]], scores, unknown) for row, column, scores in each]
                found.append({"k": k, "alpha": alpha, "beta": beta, "auc": np.mean(aucs)})
            advance()
    output.table("alpha_beta", grid := pd.DataFrame(found))
    output.figure("alpha_beta", lambda plots: plots.alpha_beta(grid))
    note = "Best of the grid, chosen on the test pairs as in the paper."
    return [
        {"model": _label(best.alpha, best.beta, best.k), "metric": "best_loocv_auc", "value": best.auc}
        | {"pairs": len(circrnas), "published": published, "note": note}
        for best, published in zip(
            grid.loc[grid.groupby("k")["auc"].idxmax()].itertuples(), _PUBLISHED_BEST.values(), strict=True
        )
    ]


def _auc(values: Floats, scores: Floats, unknown: Mask) -> float:
    above, tied = outscoring(values, scores, unknown, tolerance_of(scores))
    return float(1 - (above + tied / 2).mean() / np.count_nonzero(unknown))


def _label(alpha: float, beta: float, k: int) -> str:
    return f"katz alpha={alpha:g} beta={beta:g} k={k}"
