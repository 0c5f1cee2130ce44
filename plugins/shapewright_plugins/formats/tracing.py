"""Finds the outlines of the objects in an image: marching squares, along the outlines alone."""

import numpy as np

import shapewright as sw
from shapewright.runtime import kernel


def area(ring: sw.Array) -> float:
    """Return the signed area within a closed line."""
    x, y = ring.T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1] + x[-1] * y[0] - x[0] * y[-1]) / 2


def trace(file: sw.Source, inside: sw.Array) -> tuple[sw.Array, sw.Array, sw.Array]:
    """Return the points (m, 2) of all rings, where each ring begins (r + 1,), and their areas.

    A point lies midway between a true pixel and a false one. The area is that of the pixels
    within, and is negative for a hole. Pixels that touch only at a corner are not joined.
    """
    padded = np.zeros((inside.shape[0] + 2, inside.shape[1] + 2), np.uint8)
    padded[1:-1, 1:-1] = inside
    flat, width = padded.ravel(), padded.shape[1]
    entries = flat[1:] > flat[:-1]
    rows = int(np.count_nonzero(entries))
    total = 2 * (rows + int(np.count_nonzero(flat[width:] > flat[:-width])))
    file.limit(total, "points")
    points, starts, areas = np.empty((total, 2)), np.zeros(rows + 1, np.int64), np.zeros(rows)
    rings = _follow(flat, width, np.flatnonzero(entries) + 1, points, starts, areas)
    return points, starts[: rings + 1], areas[:rings]


@kernel
def _follow(
    flat: sw.Array,
    width: int,
    entries: sw.Array,
    points: sw.Array,
    starts: sw.Array,
    areas: sw.Array,
) -> int:
    """Walk round each ring from a pixel whose left side is on it. Such sides are marked with 2."""
    rings = count = 0
    for entry in entries:
        if flat[entry] == 2:
            continue
        x, y = entry % width, entry // width
        out_x, out_y = -1, 0  # from the pixel to its neighbour outside
        while True:
            at = y * width + x
            if out_x == -1:
                if flat[at] == 2:
                    break
                flat[at] = 2
            points[count, 0] = x - 1 + 0.5 * out_x
            points[count, 1] = y - 1 + 0.5 * out_y
            areas[rings] += out_x * points[count, 0]
            count += 1
            on_x, on_y = -out_y, out_x
            ahead = at + on_y * width + on_x
            if not flat[ahead]:
                out_x, out_y = on_x, on_y
            elif flat[ahead + out_y * width + out_x]:
                x, y = x + on_x + out_x, y + on_y + out_y
                out_x, out_y = -on_x, -on_y
            else:
                x, y = x + on_x, y + on_y
        rings += 1
        starts[rings] = count
    return rings


def refine(ring: sw.Array, grey: sw.Array, level: float) -> sw.Array:
    """Move each point to where the grey values of its two pixels cross `level`."""
    low, high = np.floor(ring).astype(int), np.ceil(ring).astype(int)
    a, b = (
        grey.take(np.ravel_multi_index(p.T[::-1], grey.shape, "clip")) * 1.0 for p in (low, high)
    )
    share = np.divide(level - a, b - a, out=np.full(len(ring), 0.5), where=a != b)
    return np.asarray(low + (high - low) * share[:, None])
