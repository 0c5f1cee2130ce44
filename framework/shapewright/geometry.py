"""Geometry that the framework and the plugins share.

Sets of shapes are (n, p, d). Point weights (p,) sum to 1, and are equal unless given.
"""

from ._polylines import filled, nearest_places, points_at, resample
from ._procrustes import (
    align,
    centred,
    procrustes_distances,
    procrustes_mean,
    reflected,
    rotation_generators,
    sizes,
    superimpose,
    translations,
    upside_down,
)

__all__ = [
    "align",
    "centred",
    "filled",
    "nearest_places",
    "points_at",
    "procrustes_distances",
    "procrustes_mean",
    "reflected",
    "resample",
    "rotation_generators",
    "sizes",
    "superimpose",
    "translations",
    "upside_down",
]
