"""The built-in reconstructors."""

import shapewright as sw

from .classical_mds import ClassicalMDS
from .gauss_newton import GaussNewton
from .linear import Linear
from .stress import Stress

__all__ = ["ClassicalMDS", "GaussNewton", "Linear", "Stress"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [ClassicalMDS, GaussNewton, Linear, Stress]
