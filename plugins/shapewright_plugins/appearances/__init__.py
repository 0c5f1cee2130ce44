"""The built-in ways of taking evidence from an image."""

import shapewright as sw

from .edges import Edges
from .filters import Filters

__all__ = ["Edges", "Filters"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [Edges, Filters]
