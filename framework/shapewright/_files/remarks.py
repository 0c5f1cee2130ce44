"""What a user should be told about a set that has just been read."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from .. import geometry
from .._errors import listing
from .._shape_set import ShapeSet

FEWEST = 8  # among fewer shapes, one easily holds most of the variance


def remarks(shapes: ShapeSet) -> Iterator[str]:
    ids = np.array(shapes.ids, object)
    if twice := [name for name, count in Counter(shapes.ids).items() if count > 1]:
        yield f"More than one shape has the ID {listing(twice)}."
    if shapes.unscaled is not None and shapes.unscaled.any():
        yield f"There is no scale for {listing(ids[shapes.unscaled])}, so their sizes are unknown."
    whole = np.ones(len(shapes), bool)
    if not shapes.complete:
        gaps = np.add.reduceat(np.isnan(shapes.points[:, 0]), shapes.offsets[:-1], dtype=int)
        whole = gaps == 0
        yield f"Landmarks are missing, {gaps.sum()} in all, from {listing(ids[~whole])}."
    if copies := _copies(shapes):
        yield f"These shapes have exactly the same coordinates: {listing(copies)}."
    if shapes.corresponding and whole.sum() >= FEWEST and shapes.counts[0].sum() > 2:
        points = shapes.to_array() if shapes.complete else shapes.to_array()[whole]
        shares = _shares_of_variance(points)
        if shares.max() > 0.5:
            yield (
                f"Shape {ids[whole][shares.argmax()]!r} alone holds {shares.max():.0%} of the "
                "variance. Check its landmarks and their order."
            )


def _copies(shapes: ShapeSet) -> list[str]:
    # Only shapes with the same sum of coordinates can be the same.
    sums = np.add.reduceat(shapes.points.ravel(), shapes.offsets[:-1] * shapes.dimension)
    _, groups, counts = np.unique(sums, return_inverse=True, return_counts=True)
    firsts: dict[bytes, int] = {}
    copies, spans = [], list(pairwise(shapes.offsets.tolist()))
    for i in np.flatnonzero(counts[groups] > 1).tolist():
        first = firsts.setdefault(shapes.points[slice(*spans[i])].tobytes(), i)
        if first != i:
            copies.append(f"{shapes.ids[first]} = {shapes.ids[i]}")
    return copies


def _shares_of_variance(points: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        radii = geometry.sizes(points)
        if not ((radii > 1e-100) & (radii < 1e100)).all():
            return np.zeros(1)
        some = slice(None, None, len(points) // 200 + 1)
        mean = geometry.procrustes_mean(points[some], radii=radii[some])
        squares = geometry.procrustes_distances(points, mean[None], radii=radii)[:, 0] ** 2
    return np.asarray(squares / max(squares.sum(), 1e-9))
