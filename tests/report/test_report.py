import base64
import html
import io
import re
from urllib.parse import unquote_plus

import pandas as pd
import pytest

from cda import api
from tests.graphs import cda, write_table
from tests.report import chromium, world
from tests.report.world import DISEASE, LONER, SECRETS, STAR, circ


class Written:
    def __init__(self, path, disease=DISEASE, **options):
        self.path, self.rows = path, api.report(disease, path, **options).set_index("circrna", drop=False)
        self.html = path.read_text(encoding="utf-8")
        self.tsv = base64.b64decode(re.search(r'base64,([^"]*)"', self.html)[1]).decode()

    def secrets(self):
        text = unquote_plus(html.unescape(self.html) + self.tsv).lower()
        return [each for each in SECRETS if each in text]

    def details(self):
        return sorted(re.findall(r'<tr class="details">.*?</td></tr>', self.html, re.DOTALL))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("report")


@pytest.fixture(scope="module")
def before(module_graph, folder):
    """From before the lab's rows were loaded."""
    world.load_published(folder)
    api.train("katz")
    return Written(folder / "before.html"), api.predict(DISEASE, all=True)


@pytest.fixture(scope="module")
def lab(before, folder):
    world.load_unpublished(folder)
    stale = Written(folder / "stale.html")
    api.train("katz")
    return stale, Written(folder / "lab.html"), Written(folder / "all.html", include_unpublished=True)


def test_the_table_is_that_of_predict(before):
    written, predicted = before
    columns = ["rank", "circrna", "score", "known", "pubmed_search"]
    assert written.rows[columns].to_numpy().tolist() == predicted[columns].to_numpy().tolist()
    assert written.rows["support"][[STAR, LONER]].tolist() == ["some", "none"]
    assert "does not show" not in written.html
    downloaded = pd.read_csv(io.StringIO(written.tsv), sep="\t")
    assert downloaded["rank"].tolist() == predicted["rank"].tolist()
    assert f"'{world.HOSTILE_CIRCRNA}" in downloaded["circrna_name"].tolist()  # text, and no formula


def test_unpublished_rows_leave_no_trace(before, lab):
    stale, retrained, _ = lab
    assert stale.secrets() == retrained.secrets() == []
    # The lab has found this one in the disease, so it is no candidate. All else is as without the lab's rows.
    expected = [each for each in before[0].details() if f"<dd>{circ(5)}</dd>" not in each]
    assert stale.details() == retrained.details() == expected
    assert len(expected) == len(before[0].rows) - 1
    columns = [
        "circrna_name",
        "known",
        "known_as",
        "host_gene",
        "up_elsewhere",
        "down_elsewhere",
        "pubmed_search",
    ]
    assert retrained.rows[columns].sort_index().equals(before[0].rows[columns].drop(circ(5)).sort_index())
    assert retrained.rows["rank"].tolist() == list(range(1, len(expected) + 1))


def test_the_page_says_when_the_model_saw_more(lab):
    assert ["does not show" in each.html for each in lab] == [False, True, False]
    assert "stale" in lab[0].html


def test_unpublished_rows_are_labelled_when_asked_for(lab):
    everything = lab[2]
    assert set(everything.secrets()) >= set(SECRETS) - {"secret wilt"}
    assert "includes unpublished results" in everything.html
    assert re.search(r'sponges hsa-miR-9903\s*<span class="tag unpublished">', everything.html)
    assert re.search(r'<path class="unpublished"', everything.html)
    rows = api.explain(circ(5), DISEASE)
    assert rows["labels"][rows["section"] == "evidence"].item() == "unpublished, up"


def test_an_own_list(lab, folder):
    names = [STAR, circ(2), circ(5), "circSecret", "no such thing", LONER, circ(6)]
    mine = write_table(folder / "mine.tsv", "circRNA|fold", *(f"{name}|<b>2" for name in names))
    written = Written(folder / "mine.html", circrnas=mine)
    assert "<b>2" not in written.html and "&lt;b&gt;2" in written.html
    assert set(written.rows["circrna"]) == {STAR, LONER, circ(6), circ(2), ""}
    assert written.rows["status"].tolist() == ["ranked"] * 3 + ["published", "not recognised"]
    assert written.secrets() == []
    assert "Shown are 2 of the list&#39;s 5 rows" in Written(folder / "two.html", circrnas=mine, top=1).html
    assert Written(folder / "none.html", circrnas=["no such thing"]).rows["status"].item() == "not recognised"


def test_mistakes_write_nothing(lab, folder):
    out = folder / "refused.html"
    for arguments, cause in [
        (("--disease", "secret wilt", "--out", out), "--include-unpublished"),
        (("--disease", "no such disease", "--out", out), "No disease is known"),
        (("--disease", DISEASE, "--out", out, "--top", "501"), "from 1 to 500"),
        (("--disease", DISEASE, "--out", folder / "findings.tsv"), "must end in .html"),
        (("--disease", DISEASE, "--out", folder / "missing" / "a.html"), "folder that exists"),
    ]:
        outcome = cda("report", *arguments)
        assert outcome.code == 2 and cause in outcome.err
    assert not out.exists()


@pytest.fixture(scope="module")
def browser():
    with chromium.launched() as browser:
        yield browser


def names(page):
    return page.locator(".candidate:visible th button").all_inner_texts()


def test_hostile_names_stay_text_and_nothing_is_fetched(browser, before, folder):
    page, events = chromium.new_page(browser), []
    page.on("request", lambda request: events.append(request.url))
    for event in ("dialog", "pageerror", "console"):
        page.on(event, lambda found: events.append(found))
    pages = [before[0].path, Written(folder / "hostile.html", world.HOSTILE_DISEASE).path]
    page.goto(pages[0].as_uri())
    page.get_by_role("button", name=world.HOSTILE_CIRCRNA).click()
    assert world.HOSTILE_DISEASE in page.locator(".details:visible").inner_text()
    assert world.HOSTILE_SOURCE in page.locator("#sources").inner_text()
    assert page.locator("img, [onload], [onerror]").count() == 0
    page.goto(pages[1].as_uri())
    assert page.locator("h1").inner_text() == world.HOSTILE_DISEASE
    assert page.locator("script").count() == 1
    assert events == [each.as_uri() for each in pages]


def test_sorting_filtering_and_the_download(browser, before):
    written, page = before[0], chromium.new_page(browser)
    page.goto(written.path.as_uri())
    ranked = written.rows["circrna_name"].tolist()
    assert names(page) == ranked
    page.get_by_role("button", name=re.compile("^Rank")).click()
    assert names(page) == ranked[::-1]
    page.get_by_role("button", name="Support").click()
    assert (
        names(page)
        == written.rows.sort_values("specific_paths", ascending=False, kind="stable")["circrna_name"].tolist()
    )
    page.fill("#filter", "MIR-9901 99000020")
    assert (names(page), page.inner_text("#count")) == ([STAR], f"1 of {len(ranked)}")
    page.fill("#filter", "")
    page.check("#supported")
    assert (
        set(names(page)) == set(written.rows["circrna_name"][written.rows["support"] == "some"]) < set(ranked)
    )
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_text(encoding="utf-8") == written.tsv


@pytest.mark.parametrize("scripts", [True, False])
def test_it_fits_a_phone_and_reads_without_scripts(browser, before, scripts):
    page = chromium.new_page(browser, chromium.PHONE, java_script_enabled=scripts)
    page.goto(before[0].path.as_uri())
    if scripts:
        page.get_by_role("button", name=STAR).click()
    opened = page.locator("tbody", has=page.get_by_role("button", name=STAR))
    assert opened.locator("svg:visible").count() == 2
    assert opened.locator("svg").first.bounding_box()["width"] > 250
    assert page.evaluate("document.documentElement.scrollWidth") <= chromium.PHONE["width"]
