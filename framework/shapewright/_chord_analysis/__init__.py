"""What the chord paper does besides building a model: its invariants, and its choice of points."""

from .control_points import resample_between
from .invariants import Invariants, invariants

__all__ = ["Invariants", "invariants", "resample_between"]
