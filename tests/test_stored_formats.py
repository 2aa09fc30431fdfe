"""What a released cda stored still opens. Each dump holds the synthetic example and a run of three models."""

from pathlib import Path

import numpy as np
import pytest

from cda import api
from cda.cypher.client import FORMAT_VERSION


@pytest.mark.usefixtures("graph")
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_dump_of_each_format_gives_the_scores_of_its_day(version):
    api.db_load(Path(__file__).parent / "stored" / f"format-{version}.zip")
    assert api.status().set_index("name")["count"]["CdaEvidence"] == 479
    assert api.runs()["model"].tolist() == ["hmcda", "katz", "ranker"]
    for model in api.runs()["model"]:
        then = api.shortlist(model)
        both = then.merge(api.predict(all=True, model=model), on=["circrna_name", "disease_name"])
        assert len(both) == len(then) >= 100
        np.testing.assert_allclose(both["score_y"], both["score_x"], rtol=1e-6)
