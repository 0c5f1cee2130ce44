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
    pixels = inside.tobytes()
    top, bottom = (at // inside.shape[1] for at in (pixels.find(1), pixels.rfind(1)))
    inside = inside[top : bottom + 1]
    padded = np.zeros((inside.shape[0] + 2, inside.shape[1] + 2), np.uint8)
    padded[1:-1, 1:-1] = inside.view(np.uint8)
    flat, width = padded.ravel(), padded.shape[1]
    entries = (flat[1:] > flat[:-1]).nonzero()[0] + 1
    file.limit(2 * len(entries), "points")
    starts, areas = np.zeros(len(entries) + 1, np.int64), np.zeros(len(entries))
    rings = _follow(flat, width, entries, 2, np.empty((0, 2)), starts, areas)  # only counts
    file.limit(starts[rings], "points")
    points = np.empty((starts[rings], 2))
    _follow(flat, width, entries, 3, points, starts, areas)
    points[:, 1] += top
    return points, starts[: rings + 1], areas[:rings]


@kernel
def _follow(
    flat: sw.Array,
    width: int,
    entries: sw.Array,
    mark: int,
    points: sw.Array,
    starts: sw.Array,
    areas: sw.Array,
) -> int:
    """Walk round each ring from a pixel whose left side is on it. Such pixels get the mark."""
    rings = count = 0
    for entry in entries:
        if flat[entry] == mark:
            continue
        x, y = entry % width, entry // width
        out_x, out_y = -1, 0  # from the pixel to its neighbour outside
        while True:
            at = y * width + x
            if out_x == -1:
                if flat[at] == mark:
                    break
                flat[at] = mark
            if len(points):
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


@kernel
def _refine(ring: sw.Array, grey: sw.Array, level: float) -> None:
    for i in range(len(ring)):
        x, y = int(ring[i, 0] + 1) - 1, int(ring[i, 1] + 1) - 1
        axis = 0 if ring[i, 0] > x else 1
        if min(x, y) >= 0 and x + 1 - axis < grey.shape[1] and y + axis < grey.shape[0]:
            a, b = 1.0 * grey[y, x], 1.0 * grey[y + axis, x + 1 - axis]
            ring[i, axis] += (level - a) / (b - a) - 0.5


def refine(ring: sw.Array, grey: sw.Array, level: float) -> sw.Array:
    """Move each point to where the grey values of its two pixels cross `level`."""
    moved = ring.copy()
    _refine(moved, grey if grey.dtype == np.uint8 else np.array(grey, float, order="C"), level)
    return moved
