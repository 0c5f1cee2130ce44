"""Costs on the warps themselves."""

import shapewright as sw

from .nodes import NodePenalty
from .stretch import Stretch

__all__ = ["NodePenalty", "Stretch"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [NodePenalty, Stretch]
