"""Finds a model's shape in an image.

Within this package, points and vectors of the plane are complex numbers, x + iy.
"""

from .appearance import Appearance, View
from .location import Location
from .scenes import example_images
from .search import ImageSearch

__all__ = ["Appearance", "ImageSearch", "Location", "View", "example_images"]
