"""Outlines as continuous curves, and the search for their corresponding points.

Inside this package points are complex numbers, and a place is a share of a length.
"""

from .curves import Curves

__all__ = ["Curves"]
