"""`report`: a disease's candidates and their evidence, on one page that can leave the lab."""

from dataclasses import replace
from datetime import date
from os import PathLike
from typing import TYPE_CHECKING

import pandas as pd

from cda.api.arguments import FilePath, output_file, within
from cda.api.context import View, read
from cda.api.gathering import Names, gather
from cda.api.lists import Lists, chosen_model
from cda.api.own_list import OwnList, described_circrnas, rank_own_list, read_own_list
from cda.api.prediction import list_notes
from cda.api.published_view import PublishedView
from cda.builds import genome_build
from cda.cypher.paths import PathReader
from cda.errors import InputError
from cda.files import write_text
from cda.models import model_name
from cda.progress import log
from cda.report.edges import Node
from cda.report.models import contributions
from cda.runs import Run
from cda.schema import Kind
from cda.shortlist import trust
from cda.shortlist.pool import Pool
from cda.tables import EVIDENCE

if TYPE_CHECKING:
    from cda.ingest import Candidates

MOST_CANDIDATES = 500
_WITH_UNPUBLISHED = "This page includes unpublished results, each labelled. Take care whom you send it to."
_TRAINED_ON_MORE = (
    "The model was trained with rows that this page does not show, so a rank may rest on more than the "
    "evidence beside it."
)


def report(
    disease: str,
    out: FilePath,
    *,
    circrnas: OwnList | None = None,
    top: int = 50,
    model: str | None = None,
    include_unpublished: bool = False,
    build: str | None = None,
) -> pd.DataFrame:
    """Write the page, and return its table of candidates."""
    from cda.report import page

    top, model, build = (
        within("--top", top, 1, MOST_CANDIDATES),
        model and model_name(model),
        genome_build(build),
    )
    path = output_file(out, [circrnas] if isinstance(circrnas, str | PathLike) else [])
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out must end in .html, so that a web browser opens it; {path.name} does not.")
    own = None if circrnas is None else read_own_list(circrnas)

    def work(whole: View) -> tuple[page.Report, list[str]]:
        evidence = whole.tables.get(EVIDENCE, ["id", "unpublished"])
        unpublished = evidence[evidence["unpublished"]]
        hiding = len(unpublished) > 0 and not include_unpublished
        view = PublishedView(whole, unpublished["id"].tolist()) if hiding else whole
        lists = Lists(view, chosen_model(view, model))
        (disease_id, name), run = _find_disease(whole, view, disease), lists.trained.run
        # The model has learned these pairs, so their ranks would give them away, and would be no prediction.
        withheld = view.found_only_here(disease_id) if isinstance(view, PublishedView) else set()
        remarks: list[str] = []
        if own is None:
            rows = _best(lists, disease_id, name, withheld, top)
        else:
            kept = _without(whole, own, withheld, build) if withheld else own
            rows, remarks = _best_of_own(lists, kept, disease_id, name, top, build)

        reader = PathReader(view.transaction)
        names: Names = reader.names
        if isinstance(view, PublishedView):
            reader, names, rows = view.reader, view.names, view.with_public_searches(rows)
        shown = rows[rows["circrna"] != ""].drop_duplicates("circrna").set_index("circrna").sort_index()
        pool = Pool(shown.rename(columns={"circrna_name": "name"})[["name", "host_gene"]])
        target = Node(Kind.DISEASE, disease_id)
        found = gather(view, reader, names, pool, target, page.MOST_MIRNAS, page.MOST_TARGETS)
        paths = {circrna: each.paths for circrna, each in found.of.items()}
        rows["support"] = [paths[each].level if each else "" for each in rows["circrna"]]
        rows["specific_paths"] = pd.array(
            [paths[each].specific if each else None for each in rows["circrna"]], "Int64"
        )

        sources = _sources(whole, unpublished["source"], hiding)
        trained_on_more = _trained_on_more(whole, run, set(unpublished["source"]) if hiding else set())
        notes = _notes(lists)
        warnings = [_WITH_UNPUBLISHED] * bool(sources["unpublished"].any()) + [
            _TRAINED_ON_MORE
        ] * trained_on_more
        warnings += ["The evidence has changed since the model was trained."] * view.is_stale(run)
        # A feature's value counts the rows that the model was trained on, shown or not.
        reasons = (
            {}
            if trained_on_more
            else {each: contributions(lists.trained, each, disease_id) for each in paths}
        )
        content = page.Report(
            disease_name=name,
            written=date.today().isoformat(),
            candidates=rows,
            explanations=found,
            contributions=reasons,
            run=run,
            sources=sources,
            warnings=warnings + remarks,
            notes=notes,
            own_list=own is not None,
        )
        left_out = (
            f"Left out: {len(unpublished):,} unpublished rows, and {len(withheld):,} circRNAs that only they "
            "report for this disease. --include-unpublished shows them, labelled."
        )
        return content, [left_out] * hiding + warnings + remarks

    content, messages = read(work)
    write_text(path, page.render(content))
    for message in [*messages, f"Wrote {path}, with {len(content.candidates):,} circRNAs."]:
        log.info(message)
    return content.candidates


def _find_disease(whole: View, view: View, disease: str) -> tuple[str, str]:
    id_, name = whole.find(Kind.DISEASE, disease)
    if view is not whole and not (name := view.identity.resolve(Kind.DISEASE, [id_])["name"].iloc[0]):
        raise InputError(
            f"Only unpublished rows name '{disease}'. To report on it, give --include-unpublished."
        )
    return id_, name


def _best(lists: Lists, disease: str, name: str, withheld: set[str], top: int) -> pd.DataFrame:
    studied = lists.view.knowledge.studied
    pool = Pool(studied.circrnas[~studied.ids.isin(withheld)])
    return lists.best_rows(lists.column(pool, disease, name, False), name, top)


def _without(whole: View, own: "Candidates", circrnas: set[str], build: str | None) -> "Candidates":
    kept = ~described_circrnas(whole, own.names, build)["id"].isin(circrnas).to_numpy()
    if not kept.any():
        raise InputError("Each circRNA of the list is an unpublished finding. Give --include-unpublished.")
    return replace(own, rows=own.rows[kept], names=own.names[kept])


def _best_of_own(
    lists: Lists, own: "Candidates", disease: str, name: str, top: int, build: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The first `top` of the ranked rows and of the others, and a remark if that is not all."""
    rows = rank_own_list(lists, own, disease, name, build, False)
    shown = rows[rows.groupby(rows["rank"].isna()).cumcount() < top].reset_index(drop=True)
    counts = ", ".join(
        f"{count:,} {status}" for status, count in rows["status"].value_counts(sort=False).items()
    )
    remark = (
        f"Shown are {len(shown):,} of the list's {len(rows):,} rows ({counts}). "
        "`cda predict --circrnas` gives them all."
    )
    return shown, [remark] * (len(shown) < len(rows))


def _notes(lists: Lists) -> list[str]:
    """The list's notes, less those that the page has in its own form."""
    run, on_the_page = lists.trained.run, [trust.POPULARITY_NOTE]
    if backtest := run.details.get("backtest"):
        on_the_page.append(trust.backtest_note(backtest, "studied", run.model))
    return [note for note in list_notes(lists) if note not in on_the_page]


def _sources(whole: View, of_unpublished_rows: pd.Series, hiding: bool) -> pd.DataFrame:
    sources = whole.sources
    unpublished = sources["name"].map(of_unpublished_rows.value_counts()).fillna(0).astype(int)
    listed = (
        sources[["name", "credit"]]
        .fillna("")
        .assign(
            rows=sources["evidence_rows"] + sources["reference_rows"] - unpublished * hiding,
            unpublished=(unpublished > 0) & (not hiding),
        )
    )
    return listed[listed["rows"] > 0]


def _trained_on_more(whole: View, run: Run, partly_hidden: set[str]) -> bool:
    shown = whole.sources[~whole.sources["name"].isin(partly_hidden)]
    return not {source["checksum"] for source in run.sources} <= set(shown["checksum"])
