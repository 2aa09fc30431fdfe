"""Figures sized for a journal's column, as PNG and as PDF with editable text. No pyplot, so no backend."""

from collections.abc import Callable, Mapping
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from cda.evaluate.metrics import precision_curve, roc_curve, value_of
from cda.graph import Floats, Ints

Curves = Mapping[str, pd.DataFrame]  # each label's placements

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999933"]
_BASELINES = {"Degree": "--", "Degree of disease": ":"}
_STAND_IN = "* Parts are stand-ins for what the authors did not publish."


def save(draw: Callable[[], Figure], stem: Path) -> None:
    with matplotlib.rc_context(
        {
            "font.size": 8,
            "axes.titlesize": 9,
            "legend.fontsize": 7,
            "legend.frameon": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=_COLOURS),
            "lines.linewidth": 1.2,
            "pdf.fonttype": 42,
        }
    ):
        figure = draw()
        figure.savefig(stem.with_suffix(".png"), dpi=300)
        figure.savefig(stem.with_suffix(".pdf"), dpi=300, metadata={"CreationDate": None})


def roc(panels: Mapping[str, Curves]) -> Figure:
    figure, axes = _panels(len(panels), height=3.4 + 0.15 * max(map(len, panels.values())))
    for panel, (title, curves) in zip(axes, panels.items(), strict=True):
        panel.plot([0, 1], [0, 1], color="0.8", linewidth=0.7)
        panel.set(title=title, xlabel="False positive rate", ylabel="True positive rate", ylim=(0, 1.01))
        _curves(panel, curves, roc_curve, "auc")
    return figure


def precision_recall(title: str, curves: Curves) -> Figure:
    figure, (panel,) = _panels(1, height=3.4 + 0.15 * len(curves))
    _curves(panel, curves, precision_curve, "aupr")
    panel.set(title=title, xlabel="Recall", ylabel="Precision")
    # Against all unknown pairs, precision is a few in a thousand over most of the curve.
    if max(value_of("aupr", placed) for placed in curves.values()) < 0.2:
        panel.set_yscale("log")
    else:
        panel.set_ylim(0, 1.01)
    return figure


def ablation(results: pd.DataFrame, metapaths: Mapping[str, str], baseline: float) -> Figure:
    """Points, since bars on an axis that starts above zero would overstate the differences."""
    figure, (panel,) = _panels(1, width=4.6, height=3.0)
    for shift, marker, (metric, rows) in zip((-0.08, 0.08), "os", results.groupby("metric"), strict=True):
        errors = np.abs(rows[["low", "high"]].to_numpy().T - rows["value"].to_numpy())
        places = np.arange(len(rows)) + shift
        panel.errorbar(
            places, rows["value"], errors, marker=marker, markersize=4, capsize=2, label=metric.upper()
        )
    panel.axhline(baseline, color="0.4", linestyle=":", label="AUC of the better degree baseline")
    panel.set_xticks(range(len(metapaths)), [f"{name}\n{added}" for name, added in metapaths.items()])
    panel.set(title="HMCDA by its metapaths", ylabel="Area under the curve, with 95% interval")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def alpha_beta(grid: pd.DataFrame) -> Figure:
    figure, axes = _panels(grid["k"].nunique(), width=2.5, height=2.4)
    low, high = grid["auc"].quantile([0.25, 1])  # the worst settings would wash out the rest
    for panel, (k, rows) in zip(axes, grid.groupby("k"), strict=True):
        table, best = rows.pivot(index="beta", columns="alpha", values="auc"), rows.loc[rows["auc"].idxmax()]
        cells = panel.pcolormesh(table.columns, table.index, table, vmin=low, vmax=high)
        panel.plot(best["alpha"], best["beta"], "k+")
        panel.set(
            title=f"k = {k}, best (+) {best['auc']:.4f}", xlabel=r"$\alpha$", ylabel=r"$\beta$", aspect=1
        )
    figure.colorbar(cells, ax=axes, label="Leave-one-out AUC", shrink=0.9, extend="min")
    return figure


def degrees(of_circrnas: Ints, of_diseases: Ints) -> Figure:
    figure, axes = _panels(2, height=2.6)
    starts, labels = [1, 2, 3, 4, 6, 11, 21, np.inf], ["1", "2", "3", "4-5", "6-10", "11-20", ">20"]
    sides = (
        (of_circrnas, "circRNAs", "Diseases per circRNA"),
        (of_diseases, "diseases", "CircRNAs per disease"),
    )
    for panel, (values, nodes, label) in zip(axes, sides, strict=True):
        panel.bar_label(panel.bar(labels, np.histogram(values, starts)[0]))
        panel.set(title=f"{len(values):,} {nodes}", xlabel=label, ylabel=f"Number of {nodes}")
        panel.margins(y=0.1)
    return figure


def expression(matrices: Mapping[str, pd.DataFrame]) -> Figure:
    """Each matrix's standardised profiles, with those that resemble one another side by side."""
    figure, axes = _panels(len(matrices), height=4.6)
    for panel, (name, table) in zip(axes, matrices.items(), strict=True):
        values = table.to_numpy() * np.sqrt(table.shape[1])
        main_axis = np.linalg.svd(values, full_matrices=False)[0][:, 0]
        image = panel.imshow(
            values[np.argsort(main_axis)], "RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto", interpolation="none"
        )
        if table.shape[1] <= 30:
            panel.set_xticks(
                range(table.shape[1]),
                [_clipped(str(sample)) for sample in table.columns],
                rotation=90,
                parse_math=False,
            )
        panel.set_title(f"Matrix '{name}'", parse_math=False, wrap=True)
        panel.set(xlabel="Sample", ylabel=f"{len(table):,} circRNAs", yticks=[])
    figure.colorbar(image, ax=axes, label="Expression (z-score by row)", shrink=0.7)
    return figure


def _clipped(label: str) -> str:
    return label if len(label) <= 18 else label[:17] + "\N{HORIZONTAL ELLIPSIS}"


def _panels(count: int, height: float, width: float = 3.4) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(width * count, height), layout="constrained")
    return figure, list(figure.subplots(1, count, squeeze=False)[0])


def _curves(
    panel: Axes, curves: Curves, curve: Callable[[pd.DataFrame], tuple[Floats, Floats]], metric: str
) -> None:
    for label, placed in curves.items():
        text = f"{label} ({metric.upper()} {value_of(metric, placed):.3f})"
        look = {"color": "0.4", "linestyle": _BASELINES[label]} if label in _BASELINES else {}
        panel.plot(*curve(placed), label=text, **look)  # type: ignore[arg-type]
    panel.set(xlim=(0, 1))
    footnote = _STAND_IN if any(label.endswith("*") for label in curves) else None
    panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), title=footnote, title_fontsize=6)
