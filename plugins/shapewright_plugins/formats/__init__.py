"""The built-in file formats."""

import shapewright as sw

from .asf import Asf
from .imagej import ImageJ
from .masks import Masks
from .morphologika import Morphologika
from .npy import Npy
from .nts import Nts
from .pts import Pts
from .slicer import Fcsv, Markups
from .table import Table, Wide
from .tps import Tps

__all__ = [
    "Asf",
    "Fcsv",
    "ImageJ",
    "Markups",
    "Masks",
    "Morphologika",
    "Npy",
    "Nts",
    "Pts",
    "Table",
    "Tps",
    "Wide",
]


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [Table, Wide, Masks, Tps, Nts, Morphologika, Pts, Asf, ImageJ, Fcsv, Markups, Npy]
