"""What guides the match of outlines, besides position."""

import shapewright as sw

from .curvature import Curvature
from .tangents import Tangents

__all__ = ["Curvature", "Tangents"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [Curvature, Tangents]
