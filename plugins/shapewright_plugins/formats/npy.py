"""NumPy's array files."""

from pathlib import Path

import attrs
import numpy as np

import shapewright as sw

from .sets import numbered, shape_set


@attrs.frozen
class Npy(sw.FileFormat):
    """An .npy array of (n, p, d), or (p, d) for one shape. It holds no IDs."""

    name = "npy"
    reads = (".npy",)
    writes = (".npy",)

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        # Mapping the file checks its size before anything is allocated, and never unpickles.
        with file.unpacking("an array of numbers"):
            array = np.lib.format.open_memmap(file.path, mode="r")
        if (
            array.dtype.kind not in "fiu"
            or array.ndim not in (2, 3)
            or array.shape[-1] not in (2, 3)
        ):
            raise file.error(
                f"The array is {array.shape} of {array.dtype}. Save numbers as (shapes, points, 2) "
                "or (shapes, points, 3)."
            )
        n = len(array) if array.ndim == 3 else 1
        file.limit(n, "shapes")
        file.limit(array.size // array.shape[-1], "points")
        return shape_set(np.array(array, float), array.shape[-2], numbered(file, n), kind)

    def write(self, shapes: sw.ShapeSet, path: Path) -> None:
        with path.open("wb") as file:
            np.save(file, shapes.to_array())

    def losses(self, shapes: sw.ShapeSet) -> list[str]:
        return ["An array holds the coordinates alone, with no IDs, parts or covariates."]
