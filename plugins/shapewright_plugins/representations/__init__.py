"""The built-in representations."""

import shapewright as sw

from .chords import Chords
from .curves import Curves
from .landmarks import Landmarks

__all__ = ["Chords", "Curves", "Landmarks"]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [Chords, Curves, Landmarks]
