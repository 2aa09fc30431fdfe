"""On the demo's data, with its three models: their reasons, the backtest, and Neo4j Browser."""

import sys
import webbrowser

import pytest

from cda import api
from cda.models import MODELS
from cda.schema import prediction_type
from cda.server import guide
from tests.graphs import SYNTHETIC, Outcome, cda
from tests.report import chromium

DISEASE = "Synthetic amber disease 1"


@pytest.fixture(scope="module")
def demo(module_graph):
    api.ingest(SYNTHETIC)
    api.train(settings={"hmcda.epochs": 2})
    return module_graph


def test_the_models_reasons(demo):
    best = api.predict(DISEASE).iloc[0]
    rows = api.explain(best["circrna"], DISEASE)
    part = dict(list(rows.groupby("section")))
    assert part["rank"].set_index("name")["value"].to_dict() == {
        "ranker": 1,
        **{
            model: api.predict(DISEASE, best["circrna"], model=model)["rank"].item()
            for model in ("hmcda", "katz")
        },
    }
    # Contributions add up to the score, less a base that is the same for these two pairs.
    second = api.predict(DISEASE).iloc[5]
    other = api.explain(second["circrna"], DISEASE).query("section == 'ranker'")
    assert part["ranker"]["value"].sum() - other["value"].sum() == pytest.approx(
        best["score"] - second["score"], abs=1e-4
    )
    assert part["metapath"]["name"].tolist() == ["cdc", "cmc", "cmdmc", "dcd", "dmd"]
    walks = part["instance"].query("name == 'cdc'")["detail"].str.split(" - ")
    assert len(walks) == 3
    for first, disease, last in walks:
        assert last == best["circrna_name"]
        assert {api.predict(disease, each)["known"].item() for each in (first, last)} == {"yes"}
    text = cda("explain", best["circrna"], DISEASE).out
    assert "What drove the ranker's score" in text and part["instance"]["detail"].iloc[0] in text


def test_the_report_has_the_backtest_beside_degree(demo, tmp_path):
    share = api.predict(DISEASE)["later_reported"].iloc[0]
    assert len(api.report(DISEASE, tmp_path / "a.html")) == 50
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert f'Ranks 1–10</th><td class="number">{share:.2%}</td>' in page
    assert ">degree</th>" in page and "What drove the score" in page


@pytest.mark.parametrize("ready", guide.ready_queries(), ids=lambda ready: ready.title)
def test_each_ready_query_finds_something_and_can_be_narrowed(demo, ready):
    assert len(api.query(ready.cypher))
    assert len(api.query(ready.cypher.replace("''", "'JADE'", 1)))
    assert api.query(ready.cypher.replace("''", "'no such name'", 1)).empty


def test_the_command_prints_every_ready_query():
    assert cda("db", "browser", "--queries").out.count(";\n\n") == len(api.ready_queries()) == 10


def test_every_models_predictions_have_a_style():
    style = guide.style_file().read_text(encoding="utf-8")
    assert all(f"relationship.{prediction_type(model)} {{" in style for model in MODELS)


def on_a_terminal(monkeypatch):
    """The command's own streams claim to be a terminal."""
    from cda.cli import explain

    class Terminal:
        isatty = staticmethod(lambda: True)

    monkeypatch.setattr(explain, "sys", type(sys)("sys"))
    explain.sys.stdin = explain.sys.stdout = Terminal
    return cda("db", "browser")


def test_the_password_is_shown_only_to_a_person(demo, monkeypatch):
    connection, opened = demo.ensure_running(), []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    monkeypatch.setenv("DISPLAY", ":99")
    monkeypatch.delenv("CI", raising=False)
    piped = cda("db", "browser")
    assert connection.browser_url in piped.out and str(demo.password_file) in piped.out
    assert connection.password in cda("db", "browser", "--show-password").out
    monkeypatch.setenv("CI", "true")
    for outcome in (piped, on_a_terminal(monkeypatch), Outcome(0, api.db_browser().to_csv(), "")):
        assert connection.password not in outcome.out + outcome.err
    assert opened == []
    monkeypatch.delenv("CI")
    shown = on_a_terminal(monkeypatch)
    assert connection.password in shown.out and connection.password not in shown.err + opened[0]
    assert opened == [connection.browser_url]


def test_a_named_servers_password_is_never_shown(demo, monkeypatch):
    connection = demo.ensure_running()
    monkeypatch.setenv("NEO4J_URI", connection.uri.replace("//", f"//neo4j:{connection.password}@"))
    outcome = cda("db", "browser", "--show-password")
    assert connection.uri in outcome.out and "style.grass" in outcome.out
    assert connection.password not in outcome.out + outcome.err


def test_the_real_browser_has_the_guide_and_the_style(demo):
    login = api.db_browser(show_password=True).iloc[0]
    with chromium.launched() as browser:
        page, answered = chromium.new_page(browser), []
        page.on("response", lambda response: answered.append(response.url))
        chromium.sign_in(page, login["browser"], login["password"])
        page.locator("pre.runnable").first.click()
        assert page.locator("pre.runnable").count() == len(guide.ready_queries())
        page.get_by_test_id("editor-Run").click()
        predicted = page.locator("g.relationship", has_text="PREDICTED").locator("path.b-outline")
        predicted.first.wait_for(state="attached")
        assert predicted.first.get_attribute("fill") in ("#F08A1D", "#E5569B", "#9257D6")
        assert any("Synthetic" in text for text in page.locator("g.node").all_text_contents())
    assert all(url.startswith(("http://127.0.0.1:", "blob:", "data:")) for url in answered)
