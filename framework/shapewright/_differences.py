"""Central differences: the slow default for every derivative, and the check on the fast ones."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ._arrays import Array

STEP = 1e-6  # relative; near the cube root of the rounding error, which is best for this rule


def gradient_by_differences(function: Callable[[Array], Any], x: Array) -> Array:
    """Return the gradient of a scalar function, in the shape of x."""
    step = STEP * (np.abs(x).max() or 1.0)
    gradient = np.empty(x.shape)
    for index in np.ndindex(x.shape):
        move = np.zeros(x.shape)
        move[index] = step
        gradient[index] = (function(x + move) - function(x - move)) / (2 * step)
    return gradient
