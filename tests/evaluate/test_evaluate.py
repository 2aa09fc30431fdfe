import json
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest

from cda.errors import InputError, NotEnoughDataError
from cda.evaluate import backtest, evaluate, needs_metapaths
from cda.gnn.presets import PAPER_SETTINGS
from cda.katz.model import Katz
from cda.models import MODELS
from tests.evaluate.worlds import CIRCRNAS, literature, quick, world


def read(folder, name):
    return pd.read_csv(folder / f"{name}.tsv", sep="\t", dtype=str, keep_default_na=False)


class Starved(Katz):
    def fit(self, snapshot, seed=0, device="cpu"):
        raise NotEnoughDataError("Load more.")


def test_degree_stands_beside_every_model_and_cold_pairs_are_not_scored_as_zero(tmp_path):
    options = {"settings": quick("icircda-mf") | {"publication.cold_sample": 100}}
    table = evaluate(world(), "publication", ["icircda_mf"], out=tmp_path, **options)
    assert list(table.columns) == ["protocol", "model", "metric", "value", "low", "high", "pairs", "note"]
    rows = table.set_index(["model", "metric"])
    assert "stand-ins" in rows["note"]["icircda-mf", "auc"]
    assert pd.isna(rows["value"]["icircda-mf", "cold_disease_auc"])
    assert rows["note"]["icircda-mf", "cold_disease_auc"] == "Cannot score unstudied circRNAs."
    assert rows["value"]["degree", "cold_disease_auc"] == 0.5
    assert rows["note"]["degree", "cold_disease_auc"] == "Estimated from 100 of 160 candidates."
    assert 0.5 < rows["low"]["degree", "auc"] < rows["value"]["degree", "auc"] < rows["high"]["degree", "auc"]
    pd.testing.assert_frame_equal(table, evaluate(world(), "publication", ["icircda-mf"], **options))

    splits, papers = read(tmp_path, "splits"), read(tmp_path, "held_out_papers")
    truth = {(*row.edges[0][1:], str(row.pmids[0])) for row in literature()}
    assert set(splits[["circrna", "disease", "pmids"]].itertuples(index=False)) == truth
    assert splits["pmids"].map(papers.set_index("pmid")["fold"]).equals(splits["fold"])
    assert len(read(tmp_path, "metrics")) == len(table)
    assert {path.stem for path in tmp_path.glob("*.png")} == {"roc", "precision_recall"}


def test_only_a_model_that_was_not_asked_for_is_skipped(monkeypatch):
    monkeypatch.setattr("cda.evaluate.run.DEFAULT_MODELS", ("katz", "ranker"))
    monkeypatch.setitem(MODELS, "ranker", "tests.evaluate.test_evaluate:Starved")
    table = evaluate(world(), "temporal")
    assert table["note"][table["model"] == "ranker"].tolist() == ["Skipped. Load more."]
    with pytest.raises(NotEnoughDataError, match=r"ranker cannot be evaluated.*Load more"):
        evaluate(world(), "temporal", ["ranker"])


def test_paper_takes_hmcdas_stored_settings_unless_they_are_overridden(tmp_path, monkeypatch):
    monkeypatch.setattr("cda.evaluate.output.Output.figure", lambda *given: None)
    monkeypatch.setitem(PAPER_SETTINGS, "lr", 0.0123)
    monkeypatch.setitem(PAPER_SETTINGS, "epochs", 77)
    evaluate(world(), "paper", ["hmcda"], settings=quick("hmcda") | {"paper.folds": 2}, out=tmp_path)
    settings = read(tmp_path, "settings").set_index("setting")["value"]
    assert (settings["hmcda.lr"], settings["hmcda.epochs"]) == ("0.0123", "2")
    assert Counter(read(tmp_path, "splits")["role"]) == {"test": 300, "negative": 300}


def test_leave_one_out_samples_only_when_a_model_must_be_refitted(monkeypatch):
    monkeypatch.setattr("cda.evaluate.run._REFITS", 7)
    assert evaluate(world(), "loocv", ["katz"])["pairs"][0] == 300
    first = evaluate(world(), "loocv", ["icircda-mf"], settings=quick("icircda-mf")).iloc[0]
    assert first["pairs"] == 7
    assert "7 of 300 pairs" in first["note"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["kats"]}, "no model 'kats'"),
        ({"settings": {"temporal.cut": 5}}, "does not apply here"),
        ({"settings": {"publication.folds": 1}}, "from 2 to 100"),
        ({"out": __file__}, "Cannot write to the folder"),
        ({"protocol": "katzhcda-paper", "models": ["hmcda"]}, "runs only katz"),
        ({"protocol": "katzhcda-paper", "settings": {"katzhcda-paper.parts": "x"}}, "loocv,kfold,grid"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(world(), **{"models": ["katz"], **options})


def test_only_hmcda_needs_metapaths():
    assert needs_metapaths("publication", None)
    assert needs_metapaths("hmcda-paper", ["katz"])
    assert not needs_metapaths("kfold", ["katz", "icircda-mf"])
    assert not needs_metapaths("katzhcda-paper", None)


def test_evaluating_katz_loads_no_heavy_library():
    code = (
        "import sys; from cda.evaluate import *; from tests.evaluate.worlds import world;"
        "needs_metapaths('kfold', ['katz']); evaluate(world(), models=['katz']);"
        "print({'torch', 'sklearn', 'matplotlib', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("cells", [10_000_000, 20_000])
def test_backtest_counts_candidates_and_later_reports_by_rank(cells, monkeypatch):
    monkeypatch.setattr("cda.evaluate.lists._CELLS_AT_ONCE", cells)
    result = json.loads(json.dumps(backtest(world(), "katz"), allow_nan=False))
    papers = sorted({row.pmids[0] for row in literature()})
    assert sum(pmid >= result["cut"] for pmid in papers) == pytest.approx(len(papers) / 4, abs=1)

    trained = {row.edges[0][1:] for row in literature() if row.pmids[0] < result["cut"]}
    later = {row.edges[0][1:] for row in literature()} - trained
    degree, diseases = Counter(circrna for circrna, _ in trained), {disease for _, disease in trained}
    top_ten = 0.0
    for disease in diseases:
        candidates = sorted((c for c in degree if (c, disease) not in trained), key=degree.get, reverse=True)
        for circrna in candidates[:10]:  # any of those that tie could hold this place
            ties = [each for each in candidates if degree[each] == degree[circrna]]
            top_ten += sum((each, disease) in later for each in ties) / len(ties)
    first = result["degree"]["studied"][0]
    assert (first["first"], first["last"], first["candidates"]) == (1, 10, 10 * len(diseases))
    assert first["share"] == pytest.approx(top_ten / first["candidates"])

    bands = result["model"]["studied"]
    assert sum(band["candidates"] for band in bands) == len(degree) * len(diseases) - len(trained)
    warm = [circrna for circrna, _ in later if circrna in degree]
    assert sum(band["reported"] for band in bands) == pytest.approx(len(warm), abs=0.02)
    assert result["pairs"] == len(warm)

    assert result["model"]["unstudied"] is None
    cold = set(CIRCRNAS) - set(degree)
    chance = sum(circrna in cold for circrna, _ in later) / (len(cold) * len(diseases))
    assert [band["share"] for band in result["degree"]["unstudied"]] == pytest.approx([chance] * 3)


def test_backtest_refuses_too_few_later_pairs():
    with pytest.raises(NotEnoughDataError, match="needs 10 later pairs"):
        backtest(world(literature(20)), Katz())
