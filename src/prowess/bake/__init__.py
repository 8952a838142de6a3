"""Bakes assets into a `Catalog` of read-only tables, and reports all problems together."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prowess.assets import UnknownName
from prowess.assets.diagnostics import Problem
from prowess.bake.catalog import Catalog, Names
from prowess.bake.report import BakeError, Report

if TYPE_CHECKING:
    from prowess.bake.pipeline import check, load, vary

__all__ = [
    "BakeError",
    "Catalog",
    "Names",
    "Problem",
    "Report",
    "UnknownName",
    "check",
    "load",
    "vary",
]


def __getattr__(name: str) -> Any:
    # The pipeline imports pydantic and PyYAML, which a game that loads a catalog file never needs.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("prowess.bake.pipeline"), name)
