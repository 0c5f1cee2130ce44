"""The built-in inner products."""

import shapewright as sw

from .invariant import Invariant
from .standard import Standard

__all__ = ["Invariant", "Standard"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [Invariant, Standard]
