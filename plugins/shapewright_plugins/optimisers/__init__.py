"""The built-in optimisers."""

import shapewright as sw

from .coordinate_search import CoordinateSearch
from .lbfgs import LBFGS
from .steepest_descent import SteepestDescent

__all__ = ["LBFGS", "CoordinateSearch", "SteepestDescent"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [CoordinateSearch, LBFGS, SteepestDescent]
