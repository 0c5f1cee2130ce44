"""Finds the left hand among right hands, for landmarks."""

import numpy as np

from . import geometry
from ._arrays import Array, State

SAMPLE = 200  # shapes are enough to tell what is ordinary
FEWEST = 5  # shapes, to call any of them an outlier
OUTLIER = 3.0  # times the median distance from the mean


def mirror_threshold(points: Array) -> State:
    """Return the mean and the limit of ordinary distances from it, if the set is clearly handed."""
    sample = points[:: -(-len(points) // SAMPLE)]
    sample = sample[np.ptp(sample, axis=1).sum(axis=1) > 0]  # complete, and not one point
    if len(sample) < FEWEST:
        return {}
    # Mirror images would drag a plain mean, so first bring all to one hand: that of most.
    direct, mirrored = _distances(sample, sample[0])
    other = mirrored < direct
    other ^= other.mean() > 0.5
    mean = geometry.procrustes_mean(geometry.reflected(sample, other))
    limit = max(OUTLIER * np.median(np.minimum(*_distances(sample, mean))), 1e-6)
    handed = _distances(mean[None], mean)[1][0] > 1.5 * limit
    return {"hand": mean, "ordinary": np.array(limit)} if handed else {}


def mirror_images(points: Array, state: State) -> Array:
    """Return (n,): which shapes are outliers that become ordinary when mirrored."""
    if not state:
        return np.zeros(len(points), bool)
    mean, limit = state["hand"], state["ordinary"]
    direct, mirrored = _distances(points, mean)
    for i in np.flatnonzero(np.isnan(direct)):
        seen = ~np.isnan(points[i]).any(axis=1)
        if seen.sum() > points.shape[2] + 1:
            direct[i], mirrored[i] = np.ravel(_distances(points[i, seen][None], mean[seen]))
    found: Array = (direct > limit) & (mirrored < limit) & (mirrored < direct / 2)
    return found


@np.errstate(invalid="ignore", divide="ignore")
def _distances(points: Array, mean: Array) -> tuple[Array, Array]:
    """Return the Procrustes distances of the shapes from the mean and from its mirror image."""
    both = geometry.procrustes_distances(points, np.stack([mean, geometry.reflected(mean)]))
    return both[:, 0], both[:, 1]
