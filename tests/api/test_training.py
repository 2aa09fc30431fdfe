import numpy as np
import pandas as pd
import pytest

from cda import api
from cda.errors import InputError, NotEnoughDataError
from examples.make_synthetic import write_tables
from tests.graphs import SYNTHETIC, cda, contents, write_ontology, write_table

pytestmark = pytest.mark.usefixtures("graph")


def written(model="KATZ"):
    return api.query(
        f"MATCH (c:CdaCircRNA)-[p:PREDICTED_BY_{model}]->(d:CdaDisease) "
        "RETURN c.id AS circrna, d.id AS disease, p.score AS score, p.rank_in_disease AS rank, "
        "p.run AS run, "
        "p.stale AS stale, p.note AS note, EXISTS { (c)-[:ASSOCIATED_WITH]->(d) } AS known "
        "ORDER BY disease, rank"
    )


def test_the_models_recover_the_planted_links_and_write_them_back(tmp_path):
    planted = write_tables(tmp_path)
    assert [(tmp_path / each.name).read_text() for each in SYNTHETIC] == [
        each.read_text() for each in SYNTHETIC
    ]
    api.ingest(SYNTHETIC)
    done = cda("train", "--metapaths", "all", "--format", "tsv")
    assert done.rows()["model"].tolist() == ["hmcda", "katz", "ranker"]
    assert "Metapath dd has no instances and is left out: SHARES_GENES_WITH comes from DisGeNET" in done.err
    api.train("degree")

    recovered = {}
    for model in ("hmcda", "katz", "ranker", "degree"):
        pairs = api.predict(all=True, model=model)
        place = pairs.assign(place=pairs.groupby("circrna")["score"].rank(ascending=False))
        recovered[model] = (place.set_index(["circrna_name", "disease_name"])["place"][planted] <= 4).mean()
        stored = written(model.upper())
        assert not stored["known"].any()
        same = stored.merge(pairs, on=["circrna", "disease"], suffixes=("", "_live"))
        assert len(same) == len(stored) >= 100 * 10
        assert same["rank"].tolist() == same["rank_live"].tolist()
        np.testing.assert_array_equal(same["score"], same["score_live"])
    assert recovered.pop("degree") < 0.4
    assert min(recovered.values()) > 0.8, recovered
    assert api.predict("synthetic amber disease 1")["model"].unique().tolist() == ["ranker"]


def test_a_new_run_replaces_only_its_models_predictions():
    api.ingest(SYNTHETIC)
    api.train(["katz", "degree"], top=5)
    degree = written("DEGREE")
    api.query(
        "MATCH ()-[p:PREDICTED_BY_KATZ {rank_in_disease: 1}]->() SET p.note = 'primers ordered'", write=True
    )
    (count,) = api.train("katz", top=2, settings={"katz.gamma": "0.011"})["predictions"]
    katz = written()
    assert (len(katz), set(katz["run"]), katz["note"].notna().sum()) == (count, {"katz-3"}, 24)
    pd.testing.assert_frame_equal(written("DEGREE"), degree)
    assert api.runs()["state"].tolist() == ["superseded", "current", "current"]

    record = api.runs("katz-3").set_index(["section", "key"])["value"]
    assert record["setting", "katz.gamma"] == "0.011"
    assert len(record["source", "synthetic_entries"]) >= 32
    assert "KATZHCDA" in record["methods", "paragraph"]
    best = api.predict("Synthetic jade disease 2", model="katz", top=2)["circrna"]
    assert record["shortlist", "Synthetic jade disease 2"] == ", ".join(best)
    assert len(api.shortlist("katz-1")) > count


def test_new_evidence_makes_predictions_stale_and_drops_the_known(tmp_path):
    api.ingest(SYNTHETIC)
    api.train("katz")
    before, first = written(), api.predict("Synthetic amber disease 1").iloc[0]
    assert not first["stale"]
    api.ingest(
        write_table(tmp_path / "lab.tsv", "circRNA|disease", f"{first['circrna']}|{first['disease_name']}")
    )
    after = written()
    assert (len(after), after["stale"].all(), after["known"].any()) == (len(before) - 1, True, False)
    done = cda("predict", "--disease", first["disease_name"], "--format", "tsv")
    assert "stale" in done.err
    assert first["circrna"] not in set(done.rows()["circrna"])
    api.remove("lab")
    assert not written()["stale"].any()


def test_an_old_run_is_read_through_new_ids(tmp_path):
    api.ingest(SYNTHETIC)
    api.train("katz")
    before = api.predict("Synthetic amber disease 1")
    api.ingest(
        write_ontology(tmp_path / "terms.obo", {"DOID:7": ("amber rot", None, "synthetic amber disease 1")})
    )
    after = api.predict("amber rot")
    assert set(after["disease"]) == {"DOID:7"}
    assert after[["circrna", "score"]].equals(before[["circrna", "score"]])
    assert "DOID:7" in set(written()["disease"])


def test_predictions_train_no_model_and_evaluation_changes_nothing():
    api.ingest(SYNTHETIC)
    api.train("katz")
    first, before = api.predict(all=True), contents("true")
    figures = cda("evaluate", "--model", "katz", "--format", "tsv").rows()
    auc = figures[figures["metric"] == "disease_auc"].set_index("model")["value"].astype(float)
    assert auc["katz"] > 0.8 > auc["degree"]
    assert contents("true") == before
    api.train("katz")
    pd.testing.assert_frame_equal(api.predict(all=True), first)


def test_too_little_data_for_the_ranker_leaves_hmcda_the_default(tmp_path):
    rows = [f"hsa_circ_09000{n:02}|rot {'pqrs'[n % 4]}|300000{n:02}" for n in range(16)]
    api.ingest(write_table(tmp_path / "lab.tsv", "circRNA|disease|PMID", *rows))
    done = cda("train")
    assert (done.code, "ranker is skipped" in done.err) == (0, True)
    assert set(api.predict("rot p")["model"]) == {"hmcda"}


def test_mistakes_are_refused_before_any_work():
    with pytest.raises(NotEnoughDataError, match="cda ingest"):
        api.train("katz")
    api.ingest(SYNTHETIC[0])
    with pytest.raises(NotEnoughDataError, match="cda train"):
        api.predict("Synthetic amber disease 1")
    for options, cause in [
        ({"models": "kats"}, "The models are"),
        ({"settings": {"katz.alfa": 1}}, "Its settings are"),
        ({"settings": {"katz.alpha": "nan"}}, "finite number"),
        ({"settings": {"katz.k": "2.5"}}, "whole number"),
        ({"models": "katz", "settings": {"hmcda.size": 8}}, "does not apply"),
        ({"top": 0}, "--top"),
        ({"seed": -1}, "--seed"),
        ({"device": "tpu"}, "--device"),
    ]:
        with pytest.raises(InputError, match=cause):
            api.train(**options)
    assert api.runs().empty
