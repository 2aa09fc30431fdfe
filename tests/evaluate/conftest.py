import pytest


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr("cda.evaluate.metrics.RESAMPLES", 20)
