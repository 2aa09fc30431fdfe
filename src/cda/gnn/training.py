"""What every neural model's training shares. All randomness comes from the seed, none from global state."""

from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cda.errors import InputError, NotEnoughDataError
from cda.graph import Ints, Snapshot
from cda.schema import ASSOCIATED, Kind


def torch_device(name: str) -> torch.device:
    if name not in ("cpu", "cuda"):
        raise InputError(f"The device must be cpu or cuda, not '{name}'.")
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "PyTorch finds no CUDA device. Use --device cpu, or install an NVIDIA driver and a CUDA build of torch."
        )
    return torch.device(name)


def torch_generator(rng: np.random.Generator, device: torch.device | str = "cpu") -> torch.Generator:
    return torch.Generator(device).manual_seed(int(rng.integers(2**62)))


def normal(generator: torch.Generator, spread: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape, generator=generator) * spread)


def dropout(values: Tensor, rate: float, generator: torch.Generator | None) -> Tensor:
    """Without a generator, as when scoring, nothing is dropped."""
    if generator is None or not rate:
        return values
    draws = torch.rand(values.shape, generator=generator, device=values.device)
    return values * draws.ge_(rate).div_(1 - rate)


def require_finite(values: Tensor, model: str) -> None:
    if not values.isfinite().all():
        raise InputError(f"Training diverged. Try a smaller learning rate, with --set {model}.lr=VALUE.")


def to_numpy(values: Tensor) -> NDArray[Any]:
    return values.detach().cpu().numpy()


class Pairs:
    """A snapshot's associations, in its order, with circRNAs and diseases numbered within the scope."""

    def __init__(self, snapshot: Snapshot, title: str) -> None:
        circrnas, diseases = snapshot.in_scope(Kind.CIRCRNA), snapshot.in_scope(Kind.DISEASE)
        self.circrna_ids: pd.Index = snapshot.ids[Kind.CIRCRNA][circrnas]
        self.disease_ids: pd.Index = snapshot.ids[Kind.DISEASE][diseases]
        self.shape = len(circrnas), len(diseases)
        edges = snapshot.edges[ASSOCIATED]
        self.circrnas, self.diseases = (
            np.searchsorted(circrnas, edges.start),
            np.searchsorted(diseases, edges.end),
        )
        if not 0 < len(self) < len(circrnas) * len(diseases):
            raise NotEnoughDataError(
                f"{title} learns from associated pairs and unknown ones, and this graph has {len(self)} "
                f"associations among {len(circrnas)} circRNAs and {len(diseases)} diseases. Ingest more associations."
            )
        # The unknown pairs that come before each known one, in row-major order.
        self._unknown_before = self.circrnas * len(diseases) + self.diseases - np.arange(len(self))

    def __len__(self) -> int:
        return len(self.circrnas)

    def known(self, circrnas: Ints, diseases: Ints) -> NDArray[np.bool_]:
        keys, asked = self._unknown_before + np.arange(len(self)), circrnas * self.shape[1] + diseases
        return keys[np.minimum(np.searchsorted(keys, asked), len(keys) - 1)] == asked

    def draw_unknown(self, rng: np.random.Generator, count: int) -> tuple[Ints, Ints]:
        """Uniformly, with replacement."""
        nth = rng.integers(self.shape[0] * self.shape[1] - len(self), size=count)
        return np.divmod(nth + np.searchsorted(self._unknown_before, nth, side="right"), self.shape[1])
