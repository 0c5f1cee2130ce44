"""Tells a model's shapes from their mirror images, where the features cannot.

Nearness to the mean would not do: a thin shape that bends away from the mean is nearer to it
when mirrored. Triangles (in 3-D, tetrahedra) that keep their sense over the training set vote.
"""

import numpy as np

from ._arrays import Array, State

SAMPLE, CANDIDATES, VOTERS = 64, 256, 15


def learn_orientation(points: Array, radii: Array) -> State:
    """Pick the simplices whose signed volume is steadiest, among runs of points and at random."""
    n, p, d = points.shape
    rng = np.random.default_rng(0)
    runs = (np.arange(0, p, -(-p // CANDIDATES))[:, None] + np.arange(d + 1)) % p
    corners = np.vstack([runs, rng.integers(p, size=(CANDIDATES, d + 1))])
    rows = rng.permutation(n)[:SAMPLE]
    volumes = _volumes(points[rows] / radii[rows, None, None], corners)
    steadiness = volumes.mean(axis=0) / (volumes.std(axis=0) + 1e-3)
    best = np.argsort(-np.abs(steadiness).round(6), kind="stable")[:VOTERS]
    return {"orientation.corners": corners[best], "orientation.votes": steadiness[best].round(6)}


def wrong_handed(points: Array, state: State) -> Array:
    """Return (n,), true for a shape that is the mirror image of one like the training set's."""
    senses = np.sign(_volumes(points, state["orientation.corners"]))
    return np.asarray(senses @ state["orientation.votes"] < 0)


def _volumes(points: Array, corners: Array) -> Array:
    a, b, *c = (points[:, corner] - points[:, corners[:, 0]] for corner in corners.T[1:])
    if c:
        return np.asarray(np.vecdot(np.cross(a, b), c[0]))
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])
