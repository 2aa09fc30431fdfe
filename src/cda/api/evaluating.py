"""Measuring models on held-out evidence."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from cda.api.arguments import DEVICES, FilePath, choice, model_names, within
from cda.api.context import View, read
from cda.api.walks import with_instances
from cda.errors import InputError
from cda.schema import Kind, parse_metapaths

if TYPE_CHECKING:
    from cda.graph import Snapshot


def evaluate(
    protocol: str = "publication",
    models: str | Iterable[str] | None = None,
    *,
    metapaths: str | Iterable[str] = "all",
    seed: int = 0,
    device: str = "cpu",
    settings: Mapping[str, Any] | None = None,
    out: FilePath | None = None,
) -> pd.DataFrame:
    """Measure models under a protocol, beside `degree`. The graph is read once, and never changed."""
    from cda import evaluate as evaluation

    protocol, names = choice("--protocol", protocol, evaluation.PROTOCOLS), model_names(models) or None
    seed, device, wanted = (
        within("--seed", seed, 0),
        choice("--device", device, DEVICES),
        parse_metapaths(metapaths),
    )
    if out is not None and Path(out).exists() and not Path(out).is_dir():
        raise InputError(f"--out takes a folder, and {out} is a file.")
    extracted = wanted if evaluation.needs_metapaths(protocol, names) else ()

    def work(view: View) -> tuple["Snapshot", dict[str, str]]:
        found = view.identity.resolve(Kind.DISEASE, list(evaluation.CASE_STUDY_DISEASES))
        return view.snapshot(extracted), dict(zip(found["input"], found["id"], strict=True))

    snapshot, diseases = read(work)
    with_instances(snapshot)
    return evaluation.evaluate(
        snapshot,
        protocol,
        names,
        seed=seed,
        settings=settings,
        device=device,
        out=None if out is None else Path(out),
        find_disease=lambda name: diseases.get(name) or None,
    )
