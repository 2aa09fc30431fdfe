"""The one interface of every model: fit on a snapshot, get a scorer. Models are imported on use."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

from cda.errors import InputError
from cda.settings import configure

if TYPE_CHECKING:
    from cda.graph import Snapshot
    from cda.scorer import Scorer

MODELS = {
    "hmcda": "cda.gnn.hmcda:Hmcda",
    "katz": "cda.katz.model:Katz",
    "ranker": "cda.ranker.model:Ranker",
    "degree": "cda.baselines.degree:Degree",
    "icircda-mf": "cda.baselines.icircda_mf:ICircDaMf",
    "gcncda": "cda.gnn.gcncda:Gcncda",
    "gatnncda": "cda.gnn.gatnncda:Gatnncda",
    "gatcl2cd": "cda.gnn.gatcl2cd:Gatcl2cd",
}
DEFAULT_MODELS = ("hmcda", "katz", "ranker")


class Model(ABC):
    """A frozen dataclass whose fields, declared with `settings.setting`, are what `--set` changes."""

    title: ClassVar[str]  # as a methods section would name it
    citation: ClassVar[str] = ""
    caveat: ClassVar[str] = ""  # what stands in for an unpublished part; shown with its results
    uses_metapaths: ClassVar[bool] = False

    @abstractmethod
    def fit(self, snapshot: "Snapshot", seed: int = 0, device: str = "cpu") -> "Scorer":
        """Score at least the snapshot's scope, the same way for the same seed.

        Raises `NotEnoughDataError` if there is too little to learn from, `LimitError` if it would not fit.
        """


def model_name(given: str) -> str:
    name = given.strip().lower().replace("_", "-")
    if name not in MODELS:
        raise InputError(f"There is no model '{given}'. The models are: {', '.join(MODELS)}.")
    return name


def make_model(name: str, settings: Mapping[str, Any] | None = None) -> Model:
    return configure(resolve_name(MODELS[name])(), name, settings or {})
