"""Awkward families of shapes with known correspondence, for the tests of the search."""

import numpy as np

import shapewright as sw

ANGLE = 2 * np.pi * np.arange(240) / 240


def landmarks(lines, kind="closed"):
    points = np.array(lines, complex)[..., None].view(float)
    return sw.ShapeSet.from_arrays(points, parts=[(points.shape[1], kind)])


def _swelling(centre, width):
    return np.exp((np.cos(ANGLE - centre) - 1) / width**2)


def _wobble(rng, size):
    return sum(rng.normal(0, size / k) * np.cos(k * ANGLE + 7 * rng.random()) for k in (2, 3, 4))


def eggs(n=24, seed=0):
    """Ellipses that are only a little blunter at one end."""
    rng = np.random.default_rng(seed)
    return landmarks(
        [
            rng.uniform(1.3, 1.9) * np.cos(ANGLE)
            + 1j * np.sin(ANGLE) * (1 + rng.uniform(0.08, 0.2) * np.cos(ANGLE))
            for _ in range(n)
        ]
    )


def notched(n=24, seed=0):
    """Uneven discs whose only mark is a small notch."""
    rng = np.random.default_rng(seed)
    radii = [1 + _wobble(rng, 0.1) - rng.uniform(0.1, 0.2) * _swelling(0, 0.1) for _ in range(n)]
    return landmarks(radii * np.exp(1j * ANGLE))


def stars(n=24, seed=0, arms=7):
    """Stars in which one arm is a little longer than the rest."""
    rng = np.random.default_rng(seed)
    lines = []
    for _ in range(n):
        radius = 1 + rng.uniform(0.2, 0.35) * np.cos(arms * ANGLE) + _wobble(rng, 0.04)
        radius += rng.uniform(0.2, 0.35) * _swelling(0, 0.2)
        lines.append(radius * np.exp(1j * (ANGLE + _wobble(rng, 0.08))))
    return landmarks(lines)


def hearts(n=24, seed=0):
    """Three lobes nearly alike, with a cleft between two."""
    rng = np.random.default_rng(seed)
    lines = []
    for _ in range(n):
        radius = 1 + rng.uniform(0.1, 0.2) * np.cos(3 * ANGLE) + _wobble(rng, 0.1)
        z = (radius - rng.uniform(0.2, 0.5) * _swelling(np.pi, 0.15)) * np.exp(1j * ANGLE)
        lines.append(z.real + 1j * rng.uniform(0.75, 1.3) * z.imag)
    return landmarks(lines)


def waves(n=24, seed=0):
    """Open S-curves whose two halves are nearly alike."""
    rng, t = np.random.default_rng(seed), np.linspace(-1, 1, 201)
    heights = [
        rng.uniform(0.3, 0.6) * np.sin(np.pi * t) * (1 + rng.uniform(0.2, 0.4) * t)
        for _ in range(n)
    ]
    return landmarks(t + 1j * np.array(heights), "open")


def crescents(n=24, seed=0):
    """So thin that their sides lie closer together than their points."""
    rng, t = np.random.default_rng(seed), np.cos(ANGLE)
    return landmarks(
        [(1 + 0.004 * np.sin(ANGLE) ** 3) * np.exp(1j * rng.uniform(1, 1.6) * t) for _ in range(n)]
    )


def eights(n=24, seed=0):
    """Closed curves that cross themselves, with an area of either sign."""
    rng, x = np.random.default_rng(seed), np.cos(ANGLE)
    lines = []
    for _ in range(n):
        height = 0.4 * (1 + rng.normal(0, 0.1) * x) * np.sin(2 * ANGLE)
        lines.append(x + 1j * (height + 0.25 * _swelling(0.8, 0.15) - 0.03 * np.sin(ANGLE)))
    return landmarks(lines)


AWKWARD = [eggs, notched, stars, hearts, waves, eights]


def misses(found, truth, closed):
    """Each shape's mean distance, in steps of the model's points as a share of all, between where
    its true landmarks fall and where those of the others do. A wrong start or direction is large.
    """
    index = np.abs(truth[:, ::8, None] @ [1, 1j] - found[:, None] @ [1, 1j]).argmin(axis=2)
    phases = np.exp((1 + closed) * np.pi * 1j * index / found.shape[1])
    return np.abs(np.angle(phases / phases.mean(axis=0))).mean(axis=1) / ((1 + closed) * np.pi)


def posed(points, rng):
    z = (points @ [1, 1j]) * rng.uniform(0.2, 5) * np.exp(7j * rng.random()) + 500 * rng.random()
    return np.column_stack([z.real, z.imag])


def relisted(points, rng, closed):
    return np.roll(points[:: rng.choice([1, -1])], rng.integers(len(points)) * closed, axis=0)


def disguised(shapes, seed):
    """The same outlines, renamed, moved, turned, resized, reversed and restarted."""
    rng, closed = np.random.default_rng(seed), shapes.kind == "closed"
    arrays = [relisted(posed(shape.points, rng), rng, closed) for shape in shapes]
    return sw.ShapeSet.from_arrays(arrays, shapes.kind)
