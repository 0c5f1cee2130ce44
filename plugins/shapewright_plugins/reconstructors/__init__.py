"""The built-in reconstructors."""

import shapewright as sw

from .linear import Linear

__all__ = ["Linear"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [Linear]
