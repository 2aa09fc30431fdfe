"""Past runs: what was trained, on what, and how to cite it."""

import pandas as pd

from cda.api.context import View, read
from cda.cypher.runs import read_shortlist
from cda.errors import InputError
from cda.runs import Run

_LISTED = ["run", "model", "created", "seed", "metapaths", "sources", "state"]


def runs(run: str | None = None) -> pd.DataFrame:
    """Every run; or one run's settings, versions, source checksums, shortlist and methods paragraph."""
    return read(_listing if run is None else lambda view: _record(view, _find(view, run)))


def shortlist(run: str) -> pd.DataFrame:
    """The predictions that a run wrote back, under the names and IDs of its day."""
    return read(lambda view: read_shortlist(view.transaction, _find(view, run)))


def _find(view: View, name: str) -> Run:
    """By ID or number; a model's name stands for its latest run."""
    known = {key: run for run in view.runs for key in (run.id, str(run.number), run.model)}
    if (key := str(name).strip().lower()) not in known:
        raise InputError(f"There is no run '{name}'. `cda runs` lists them.")
    return known[key]


def _state(view: View, run: Run) -> str:
    return (
        "superseded" if view.latest_runs[run.model] != run else "stale" if view.is_stale(run) else "current"
    )


def _summary(view: View, run: Run) -> tuple[object, ...]:
    return (
        run.id,
        run.model,
        run.created,
        run.seed,
        ",".join(run.metapaths),
        len(run.sources),
        _state(view, run),
    )


def _listing(view: View) -> pd.DataFrame:
    return pd.DataFrame([_summary(view, run) for run in view.runs], columns=_LISTED)


def _record(view: View, run: Run) -> pd.DataFrame:
    pairs = read_shortlist(view.transaction, run)
    pairs = pairs[pairs["rank_in_disease"] <= run.top].sort_values(
        ["disease_name", "rank_in_disease", "score"], ascending=[True, True, False]
    )
    leaders = pairs.drop_duplicates(["disease", "rank_in_disease"]).groupby(["disease_name", "disease"])
    sections = {
        "run": [*zip(_LISTED, _summary(view, run), strict=True), ("top", run.top)],
        "setting": [(f"{run.model}.{key}", value) for key, value in run.settings.items()],
        "version": run.versions.items(),
        "source": [(source["name"], source["checksum"]) for source in run.sources],
        "shortlist": [(name, ", ".join(rows["circrna"])) for (name, _), rows in leaders],
        "methods": [("paragraph", methods_paragraph(run))],
    }
    rows = [(section, key, str(value)) for section, items in sections.items() for key, value in items]
    return pd.DataFrame(rows, columns=["section", "key", "value"])


def methods_paragraph(run: Run) -> str:
    details = run.details
    cited = f" ({details['citation']})" if details["citation"] else ""
    over = f" over the metapaths {', '.join(run.metapaths)}" if run.metapaths else ""
    sources = "; ".join(
        each["name"] + (f" ({each['credit']})" if each["credit"] else "") for each in run.sources
    )
    settings = "".join(f", {key} = {value}" for key, value in run.settings.items())
    sentences = [
        f"Candidate circRNA-disease associations were ranked with {details['title']}{cited}{over}, "
        f"as implemented in cda {run.versions['cda']}.",
        details["caveat"],
        f"The model was trained on {run.created[:10]} on {details['associations']:,} associations between "
        f"{details['circrnas']:,} human circRNAs and {details['diseases']:,} diseases, "
        f"with seed {run.seed}{settings}.",
        f"The graph held these sources: {sources}.",
        "Pairs already reported for a disease or one of its subtypes were left out of its list.",
        "Scores order the candidates and are not probabilities.",
    ]
    return " ".join(filter(None, sentences))
