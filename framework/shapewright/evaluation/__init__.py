"""How good a model is, measured on shapes and never on features, so that any two compare fairly.

A distance is the RMS gap between two superimposed shapes, in units of the true shape's RMS radius.
With `keep_size` the shapes are not scaled, and the unit is the set's mean radius.
"""

from ._estimate import Estimate
from ._measures import (
    Evaluation,
    compactness,
    evaluate,
    generalisation,
    reconstruction_error,
    specificity,
)
from ._truth import landmark_error

__all__ = [
    "Estimate",
    "Evaluation",
    "compactness",
    "evaluate",
    "generalisation",
    "landmark_error",
    "reconstruction_error",
    "specificity",
]
