"""What every neural model's training shares. All randomness comes from the seed, none from global state."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from cda.errors import InputError
from cda.graph import Ints


def torch_device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError(
            "PyTorch finds no CUDA device. Use --device cpu, "
            "or install an NVIDIA driver and a CUDA build of torch."
        )
    return torch.device(name)


def torch_generator(rng: np.random.Generator, device: torch.device | str = "cpu") -> torch.Generator:
    return torch.Generator(device).manual_seed(int(rng.integers(2**62)))


def normal(generator: torch.Generator, spread: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(shape, generator=generator) * spread)


def xavier(generator: torch.Generator, *shape: int, gain: float = 1.0) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(shape), gain, generator))


def dropout(values: Tensor, rate: float, generator: torch.Generator | None) -> Tensor:
    """Without a generator, as when scoring, nothing is dropped."""
    if generator is None or not rate:
        return values
    draws = torch.rand(values.shape, generator=generator, device=values.device)
    return values * draws.ge_(rate).div_(1 - rate)


def rows_at(values: Tensor, rows: Ints) -> Tensor:
    """`values[rows]`, whose own gradient would be summed in an order that varies between threads."""
    return values.index_select(0, torch.as_tensor(rows, device=values.device))


def require_finite(values: Tensor, model: str) -> None:
    if not values.isfinite().all():
        raise InputError(f"Training diverged. Try a smaller learning rate, with --set {model}.lr=VALUE.")


def to_numpy(values: Tensor) -> NDArray[Any]:
    return values.detach().cpu().numpy()
