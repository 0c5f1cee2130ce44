"""Figures of shapes and models. Each draws on the matplotlib axes `ax`, or on new ones, and
returns them. Modes are numbered from 1, as in PC1.
"""

from ._changes import deformation_grid, departures, differences
from ._shapes import aligned, correspondence, modes, shapes
from ._variation import evaluation_curves, morphospace, scree

__all__ = [
    "aligned",
    "correspondence",
    "deformation_grid",
    "departures",
    "differences",
    "evaluation_curves",
    "modes",
    "morphospace",
    "scree",
    "shapes",
]
