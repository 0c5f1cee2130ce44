"""First guesses at the warps."""

import shapewright as sw

from .arc_length import ArcLength
from .elastic import Elastic

__all__ = ["ArcLength", "Elastic"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [ArcLength, Elastic]
