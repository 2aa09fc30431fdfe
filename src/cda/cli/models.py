"""Commands that train, predict and evaluate."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import cda
from cda.cli.common import BuildOption, Format, FormatOption, app, assignments, show
from cda.models import MODELS
from cda.progress import log

_MODEL_HELP = f"One of {', '.join(MODELS)}."
Models = Annotated[
    list[str] | None, Option("--model", metavar="NAME", help=f"{_MODEL_HELP} May be repeated.")
]
Metapaths = Annotated[str, Option(metavar="all|cmc,cdc,...", help="HMCDA's, in the letters c, m, d and g.")]
Seed = Annotated[int, Option(metavar="N", help="The same seed gives the same result.")]
Device = Annotated[str, Option(metavar="cpu|cuda", help="Where neural models train.")]
Settings = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Such as katz.alpha=0.6.")]


@app.command()
def metapaths(
    names: Annotated[list[str] | None, Argument(metavar="[NAME...]", help="By default, HMCDA's six.")] = None,
    instances: Annotated[bool, Option("--instances", help="List the instances.")] = False,
    format: FormatOption = Format.TABLE,
) -> None:
    """Count or list metapath instances."""
    show((cda.api.iter_instances if instances else cda.api.metapaths)(names or "all"), format)


@app.command()
def train(
    models: Models = None,
    metapaths: Metapaths = "all",
    seed: Seed = 0,
    top: Annotated[int, Option(metavar="N", help="Predictions written per disease and per circRNA.")] = 10,
    device: Device = "cpu",
    settings: Settings = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Train HMCDA, KATZ and the ranker, and write their predictions to the graph."""
    changed = assignments("--set", settings)
    show(
        cda.api.train(models, metapaths=metapaths, seed=seed, top=top, device=device, settings=changed),
        format,
    )


@app.command()
def runs(
    run: Annotated[str | None, Argument(help="A run's ID, or a model for its latest run.")] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """List the runs, or show one's settings, sources, shortlist and methods paragraph."""
    show(cda.api.runs(run), format)


@app.command()
def predict(
    disease: Annotated[str | None, Option(metavar="NAME", help="Rank circRNAs for this disease.")] = None,
    circrna: Annotated[str | None, Option(metavar="NAME", help="Rank diseases for this circRNA.")] = None,
    circrnas: Annotated[
        Path | None, Option(metavar="FILE", help="Rank your own list for the disease.")
    ] = None,
    all: Annotated[bool, Option("--all", help="No limit on rows; alone, every candidate pair.")] = False,
    model: Annotated[
        str | None, Option(metavar="NAME", help=f"{_MODEL_HELP} By default, the ranker.")
    ] = None,
    top: Annotated[int | None, Option(metavar="N", help="By default 20, or all of your own list.")] = None,
    include_known: Annotated[bool, Option("--include-known", help="Rank published pairs too.")] = False,
    unstudied: Annotated[bool, Option("--unstudied", help="Rank circRNAs with no known disease.")] = False,
    build: BuildOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Show ranked candidates."""
    if all and disease is None and circrna is None and circrnas is None:
        show(cda.api.iter_predictions(model=model, include_known=include_known, unstudied=unstudied), format)
        return
    rows = cda.api.predict(
        disease,
        circrna,
        circrnas=circrnas,
        all=all,
        model=model,
        top=top,
        include_known=include_known,
        unstudied=unstudied,
        build=build,
    )
    brief = ["status", "rank", "rank_in_group", *rows.attrs.get("own_columns", ())[:1]]
    brief += ["circrna", "circrna_name"] * (circrna is None or disease is not None)
    brief += ["disease", "disease_name"] * (disease is None)
    brief += ["score", "known", "hmcda_rank", "katz_rank", "above_popularity"]
    brief += ["pmids"] if circrna else ["circrna_case"] * bool(circrnas) + ["host_gene", "flag"]
    if format is Format.TABLE and len(rows):
        first = rows.iloc[0]
        about = [
            f"{first[key + '_name']} ({first[key]})"
            for key, on in (("circrna", circrna), ("disease", disease))
            if on
        ]
        log.info(
            f"\n{' and '.join(about) or 'Every disease'}, by {first['model']}. --format tsv has every column."
        )
    show(rows, format, brief)


@app.command()
def evaluate(
    protocol: Annotated[
        str,
        Option(
            metavar="NAME", help="publication, temporal, paper, kfold, loocv, hmcda-paper or katzhcda-paper."
        ),
    ] = "publication",
    models: Models = None,
    metapaths: Metapaths = "all",
    seed: Seed = 0,
    device: Device = "cpu",
    settings: Settings = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write tables, splits and plots here.")] = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Measure models on held-out evidence, beside the degree baseline."""
    changed = assignments("--set", settings)
    show(
        cda.api.evaluate(
            protocol, models, metapaths=metapaths, seed=seed, device=device, settings=changed, out=out
        ),
        format,
    )
