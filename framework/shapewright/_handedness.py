"""Finds the left hand among right hands, for landmarks."""

import numpy as np

from ._arrays import Array, State
from ._procrustes import procrustes_distances, procrustes_mean, reflected, sizes

SAMPLE = 64  # shapes are enough to tell what is ordinary
FEWEST = 5  # shapes, to call any of them an outlier
OUTLIER = 3.0  # times the median distance from the mean
EITHER = 0.05  # if this share are ordinary either way, the two hands are one family


def mirror_threshold(points: Array) -> State:
    """Return the mean and the limit of ordinary distances from it, if the set is clearly handed."""
    sample = points[np.random.default_rng(0).choice(len(points), min(len(points), SAMPLE), False)]
    sample = sample[sizes(sample) > 0]
    if len(sample) < FEWEST:
        return {}
    # Mirror images would drag a plain mean, so first bring all to one hand: that of most.
    direct, mirrored = _distances(sample, sample[0])
    other = mirrored < direct
    other ^= other.mean() > 0.5
    mean = procrustes_mean(reflected(sample, other))
    nearer, further = np.sort(_distances(sample, mean), axis=0)
    limit = max(OUTLIER * np.median(nearer), 1e-6)
    handed = _distances(mean[None], mean)[1][0] > 1.5 * limit and np.mean(further < limit) < EITHER
    return {"hand": mean, "ordinary": np.array(limit)} if handed else {}


@np.errstate(invalid="ignore", divide="ignore")
def mirror_images(points: Array, state: State, radii: Array) -> Array:
    """Return (n,): which shapes are outliers that become ordinary when mirrored."""
    if "hand" not in state:
        return np.zeros(len(points), bool)
    mean, limit = state["hand"], state["ordinary"]
    direct, mirrored = _distances(points, mean, radii)
    found: Array = (direct > limit) & (mirrored < limit) & (mirrored < direct / 2)
    return found


def _distances(points: Array, mean: Array, radii: Array | None = None) -> Array:
    """Return the Procrustes distances (2, n) of the shapes from the mean and its mirror image."""
    return procrustes_distances(points, np.stack([mean, reflected(mean)]), radii=radii).T
