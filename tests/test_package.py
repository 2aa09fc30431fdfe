import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.graphs import SYNTHETIC, cda_process


@pytest.mark.usefixtures("graph")
def test_the_built_wheel_runs_the_main_job_outside_the_checkout(tmp_path):
    checkout, site = Path(__file__).resolve().parents[1], tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, checkout], check=True
    )
    source = {path.relative_to(checkout / "src") for path in (checkout / "src" / "cda").rglob("*.*")}
    assert [path for path in source if path.suffix != ".pyc" and not (site / path).exists()] == []

    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    found = subprocess.check_output(
        [sys.executable, "-c", "import cda; print(cda.__file__)"], text=True, **outside
    )
    assert found.startswith(str(site))
    for arguments in (["ingest", *SYNTHETIC], ["train", "--model", "katz"]):
        assert cda_process(*arguments, **outside).code == 0
    listed = cda_process("predict", "--disease", "Synthetic jade disease 1", "--format", "tsv", **outside)
    assert "jade" in listed.rows()["circrna"][0]
