"""Draws scores for new shapes."""

import numpy as np

from ._arrays import Array
from ._fitted import FittedModel


def draw_scores(fitted: FittedModel, n: int, seed: int | None, mixture: bool) -> Array:
    """Return n rows of scores (n, k)."""
    deviations = fitted.space.deviations
    return np.random.default_rng(seed).standard_normal((n, len(deviations))) * deviations
