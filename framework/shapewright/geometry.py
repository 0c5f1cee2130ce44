"""Geometry that the framework and the plugins share.

Sets of shapes are (n, p, d). Point weights (p,) sum to 1, and are equal unless given.
"""

from ._polylines import filled, nearest_places, points_at, resample
from ._procrustes import (
    align,
    as_complex,
    as_real,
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
    "LANDMARK_WEIGHT",
    "align",
    "as_complex",
    "as_real",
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

LANDMARK_WEIGHT = 1 / 32  # of a free landmark, where a shape's outlines together weigh 1
