import pandas as pd
import pytest

from cda.evaluate import evaluate
from cda.evaluate.katz_paper import rebuild
from cda.gnn.hmcda import Hmcda
from cda.graph import Reference
from cda.schema import ASSOCIATED, parse_metapaths
from tests.evaluate.worlds import literature, quick, world
from tests.snapshots import build_snapshot, entry


def read(folder, name):
    return pd.read_csv(folder / f"{name}.tsv", sep="\t")


@pytest.fixture
def fits(monkeypatch):
    """The snapshots on which HMCDA is fitted."""
    seen, fit = [], Hmcda.fit
    monkeypatch.setattr(Hmcda, "fit", lambda model, *given: (seen.append(given[0]), fit(model, *given))[1])
    return seen


def hmcda_paper(snapshot, parts, **options):
    settings = quick("hmcda", "icircda-mf") | {"hmcda-paper.parts": parts, "hmcda-paper.folds": 2}
    table = evaluate(snapshot, "hmcda-paper", ["icircda-mf"], settings=settings, **options)
    assert table.loc[0, ["metric", "value", "note"]].tolist() == ["pairs", 300, "Published: 1992."]
    return table[table["model"] != "data set"].reset_index()


def test_hmcdas_tables_and_ablation(tmp_path, fits):
    table = hmcda_paper(world(), "models, ablation", out=tmp_path).set_index(["model", "metric"])
    assert table["note"]["icircda-mf", "auc"].startswith("Published: 0.8134. The authors' code")
    assert table["value"]["hmcda metapath6", "auc"] == table["value"]["hmcda", "auc"]
    assert [len(snapshot.metapaths) for snapshot in fits[::2]] == [6, 2, 3, 4, 5]
    folds = read(tmp_path, "five_fold")
    assert set(folds["model"]) == {"hmcda", "icircda-mf", "degree", "degree-of-disease"}
    assert ((folds["fold1"] + folds["fold2"]) / 2).tolist() == pytest.approx(folds["value"].tolist())
    assert (tmp_path / "ablation.pdf").exists()


def test_the_ablation_says_when_a_metapath_is_missing(fits):
    without_dd = build_snapshot(literature(), metapaths=parse_metapaths("cdc dcd cmc dd"))
    notes = hmcda_paper(without_dd, "ablation").groupby("model")["note"].first()
    assert notes["hmcda metapath5"] == "cdc cmc dcd; the graph has no dd"
    assert "degree" in notes
    assert len(fits) == 4


def test_the_search_fits_on_part_of_the_training_pairs(fits, monkeypatch):
    monkeypatch.setattr(
        "cda.evaluate.hmcda_paper._GRID", [{"lr": lr, "size": 8, "weight_decay": 0} for lr in (0.1, 0.01)]
    )
    table = hmcda_paper(world(), "search")
    assert [len(snapshot.edges[ASSOCIATED]) for snapshot in fits] == [75, 75]
    assert table["pairs"].tolist() == [75, 75]
    assert table["note"][0].startswith("Best of 2: hmcda.lr=")


def test_case_studies_mark_known_pairs_with_their_papers(tmp_path):
    snapshot = world(names={"d01": "Lung Cancer"})
    table = hmcda_paper(snapshot, "cases", out=tmp_path, find_disease={"gastric cancer": "d00"}.get)
    assert table["value"].isna().tolist() == [False, True, False]
    top = read(tmp_path, "top_ten")
    assert top["disease"].tolist() == ["d00"] * 10 + ["d01"] * 10
    papers = {row.edges[0][1:]: row.pmids[0] for row in literature()}
    expected = [papers.get(pair, 0) for pair in zip(top["circrna"], top["disease"], strict=True)]
    assert any(expected)
    assert top["pmids"].fillna(0).tolist() == expected
    assert top["known"].tolist() == ["yes" if pmid else "no" for pmid in expected]


def test_katzhcdas_experiments_agree_with_the_general_protocols(tmp_path, monkeypatch):
    monkeypatch.setattr("cda.evaluate.katz_paper._STEPS", [0.0, 0.5, 0.8])
    snapshot = world(literature(60))
    table = evaluate(snapshot, "katzhcda-paper", settings={"katzhcda-paper.repeats": 2}, out=tmp_path)
    rows, label = table.set_index(["model", "metric"]), "katz alpha=0.5 beta=0.8 k=3"
    assert rows["note"][label, "kfold_auc"].startswith("Published: 0.7764.")
    assert "matrix 'tissues' (4 samples)" in rows["note"]["data set", "circrnas_with_expression"]

    rebuilt, grid = (
        rebuild(snapshot)[0],
        read(tmp_path, "alpha_beta").set_index(["alpha", "beta", "k"])["auc"],
    )
    folds = evaluate(rebuilt, "kfold", ["katz"], settings={"katz.k": 3, "kfold.repeats": 2})
    assert [rows["value"][each, "kfold_auc"] for each in (label, "degree")] == pytest.approx(
        folds["value"][folds["metric"] == "auc"].tolist()
    )
    left_out = evaluate(rebuilt, "loocv", ["katz"], settings={"katz.k": 3})["value"][0]
    assert [rows["value"][label, "loocv_auc"], grid[0.5, 0.8, 3]] == pytest.approx([left_out] * 2)
    assert table["value"][table["metric"] == "best_loocv_auc"].max() == pytest.approx(grid.max())
    assert {path.stem for path in tmp_path.glob("*.png")} == {"roc", "alpha_beta", "degrees", "expression"}


def test_the_rebuild_applies_only_the_filters_that_bring_it_nearer():
    rows = [entry(f"hsa_circ_{n % 275:07}", f"d{n % 36}", 29_000_000) for n in range(312)]
    rows += [entry(f"named{n}", "d0", 29_000_000) for n in range(50)]
    rows += [entry(f"hsa_circ_{n + 500:07}", "d1", 33_000_000) for n in range(50)]
    phenotypes = pd.DataFrame({"first": ["d0"], "second": ["d1"], "score": [0.5]})
    rebuilt, how = rebuild(build_snapshot(rows, reference=Reference(phenotype_similarity=phenotypes)))
    assert (rebuilt.associations().shape, rebuilt.associations().nnz) == ((275, 36), 312)
    assert how.endswith("a circBase ID. Requiring a disease in MimMiner would leave too few.")
