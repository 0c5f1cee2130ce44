"""The built-in optimisers."""

import shapewright as sw

from .lbfgs import LBFGS
from .steepest_descent import SteepestDescent

__all__ = ["LBFGS", "SteepestDescent"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [LBFGS, SteepestDescent]
