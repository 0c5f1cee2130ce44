"""What a user should be told about a set that has just been read."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from .._errors import listing
from .._shape_set import ShapeSet


def remarks(shapes: ShapeSet) -> Iterator[str]:
    ids = np.array(shapes.ids, object)
    if twice := [name for name, count in Counter(shapes.ids).items() if count > 1]:
        yield f"More than one shape has the ID {listing(twice)}."
    if shapes.unscaled is not None and shapes.unscaled.any():
        yield f"There is no scale for {listing(ids[shapes.unscaled])}, so their sizes are unknown."
    if not shapes.complete:
        gaps = np.add.reduceat(np.isnan(shapes.points[:, 0]), shapes.offsets[:-1], dtype=int)
        yield f"Landmarks are missing, {gaps.sum()} in all, from {listing(ids[gaps > 0])}."
