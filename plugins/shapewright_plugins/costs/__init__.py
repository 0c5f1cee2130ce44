"""The built-in costs."""

import shapewright as sw

from .determinant import Determinant
from .mdl import DescriptionLength
from .variance import Variance

__all__ = ["DescriptionLength", "Determinant", "Variance"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [Determinant, DescriptionLength, Variance]
