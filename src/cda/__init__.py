"""Ranked circRNA-disease candidates, stored beside their evidence in Neo4j. Start at `cda.api`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cda import api as api
else:

    def __getattr__(name: str) -> object:
        # On use, so that `cda --help` does not wait for pandas.
        if name == "api":
            return import_module("cda.api")
        raise AttributeError(f"module 'cda' has no attribute '{name}'")
