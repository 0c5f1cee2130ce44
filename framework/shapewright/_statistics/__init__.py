"""What a fitted model can answer. ShapeModel's verbs lead here."""

from .inspection import Inspection
from .posterior import Posterior
from .regression import Regression

__all__ = ["Inspection", "Posterior", "Regression"]
