"""The docs' examples run, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from cda import api
from cda.cli import app
from cda.evaluate.trial import Trial
from cda.ingest.grid import split_text
from cda.ingest.sheet import Options
from cda.protocols import Publication
from tests.snapshots import random_snapshot

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def run_examples(page):
    names = {"__name__": __name__}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL):
        exec(code, names)
    return names


@pytest.mark.usefixtures("graph")
def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    names = run_examples("python.md")
    assert names["candidates"]["circrna_name"].str.contains("amber").all()
    assert "synthetic-amber" in capsys.readouterr().out
    assert (names["why"]["section"] == "path").any()


def test_every_function_of_the_api_is_documented():
    page = (ROOT / "docs" / "python.md").read_text()
    assert [name for name in api.__all__ if f"{name}(" not in page] == []


def test_the_guides_source_and_model_work():
    names = run_examples("architecture.md")
    layout = names["EXAMPLE_DB"]
    sheet = layout.find(
        split_text("RNA name,Illness name,Paper ID\ncircFERN1,root rot,30000001\n"), Options()
    )
    assert layout.read(sheet)["evidence"][["circrna", "papers"]].to_numpy().tolist() == [
        ["circFERN1", "30000001"]
    ]
    trial = Trial(random_snapshot(0), Publication(), {"svd": names["LowRank"](rank=2)}).run()
    assert trial.results(["disease_auc"], novel=False)[0]["value"] > 0.6


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_commands_exist(page):
    text = page.read_text()
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for line in re.findall(r"(?m)(?:^ *|`)cda ((?:db )?[a-z]+(?: [^`\n#]*)?)(?:`|$|#)", text):
        command, words = (
            typer.main.get_command(app),
            shlex.split(line.replace("'", "").replace('"', ""), posix=False),
        )
        if words[0] not in command.commands and not any(word.startswith("--") for word in words):
            continue  # a sentence that starts with the product's name
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        options = {
            "--help",
            *(name for each in command.params for name in (*each.opts, *each.secondary_opts)),
        }
        assert set(re.findall(r"(?<![\w)-])--[a-z-]+", " ".join(words))) <= options, line
