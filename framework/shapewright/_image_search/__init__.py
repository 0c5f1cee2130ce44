"""Finds a model's shape in an image.

Within this package, points and vectors of the plane are complex numbers, x + iy.
"""

from .appearance import Appearance, View
from .location import Location
from .search import ImageSearch

__all__ = ["Appearance", "ImageSearch", "Location", "View"]
