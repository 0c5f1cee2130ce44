"""Estimates missing landmarks from a model of the other specimens.

The model is of Procrustes coordinates whatever the representation, so that two methods that are
compared see the same completed shapes.
"""

from collections.abc import Sequence

import attrs
import numpy as np

from .. import geometry
from .._arrays import Array
from .._errors import InputError, listing
from ..runtime import progress
from .left_out import Detail, folds, whole_space
from .posterior import Posterior, posed_on, present

SAMPLE = 400  # specimens teach the model; more would add time and little else
ROUNDS = 2  # of estimating each fold from the rest
FOLDS = 10
STEPS = 2  # of Gauss-Newton; a point model is all but linear once it is posed


def teachers(points: Array) -> Array:
    """Return a sample of the shapes in which every landmark appears, if it does anywhere."""
    order = np.random.default_rng(0).permutation(len(points))
    seen = present(points)[order]
    chosen = np.arange(len(order)) < SAMPLE
    chosen |= (seen & (seen.cumsum(axis=0) <= SAMPLE // 8)).any(axis=1)
    return np.asarray(points[np.sort(order[chosen])])


def learn_examples(points: Array, ids: Sequence[str]) -> Array:
    """Return complete shapes of one hand, from which `completed` can estimate any landmark.

    The gaps are filled from the mean, then from models of the other shapes as filled so far.
    """
    _check_enough(points, ids)
    given = teachers(points)
    mean = _mean_with_gaps(given)
    given = geometry.reflected(given, np.array([_other_hand(shape, mean) for shape in given]))
    seen = present(given)
    filled = np.where(seen[..., None], given, [posed_on(mean[None], shape)[0] for shape in given])
    for _ in range(ROUNDS if len(given) > 2 else 0):
        progress("Learning to estimate the missing landmarks")
        detail = Detail.learn(filled)
        for rows in folds(len(given), FOLDS):
            if (gappy := rows[~seen[rows].all(axis=1)]).size:
                others = whole_space(np.delete(filled, rows, axis=0), detail.space.context.weights)
                theirs = attrs.evolve(detail, space=others.truncated(len(detail.space.modes)))
                filled[gappy] = [_estimate(theirs, given[i]) for i in gappy]
    return filled


def completed(points: Array, ids: Sequence[str], detail: Detail) -> Array:
    """Return the shapes (n, p, d) with their missing points estimated and the rest untouched."""
    _check_enough(points, ids)
    result, gappy = np.array(points), np.flatnonzero(~present(points).all(axis=1))
    for done, i in enumerate(gappy):
        if not done % 200:
            progress(f"Estimating missing landmarks: {done} of {len(gappy)} shapes")
        if _other_hand(points[i], detail.space.mean_shape):
            result[i] = geometry.reflected(_estimate(detail, geometry.reflected(points[i])))
        else:
            result[i] = _estimate(detail, points[i])
    return result


def _estimate(detail: Detail, shape: Array) -> Array:
    radius = geometry.sizes(posed_on(detail.space.mean_shape[None], shape))[0]
    likeliest = Posterior.of(detail.space, shape, detail.noise * radius, STEPS).points
    return np.where(present(shape)[:, None], shape, likeliest)


def _other_hand(shape: Array, mean: Array) -> bool:
    """Whether the shape is plainly nearer to the mean's mirror image."""
    both = present(shape) & present(mean)
    if both.sum() <= shape.shape[1] + 1:
        return False
    hands = np.stack([mean[both], geometry.reflected(mean[both])])
    direct, mirrored = geometry.procrustes_distances(shape[None, both], hands)[0]
    return bool(mirrored < direct / 2 - 1e-6)


def _mean_with_gaps(points: Array) -> Array:
    """Grow a mean from the fullest shape, through the landmarks that the shapes share."""
    seen = present(points)
    mean, settled = np.array(points[seen.sum(axis=1).argmax()]), 0
    while settled < 3:
        known = present(mean)
        total, count = np.zeros(mean.shape), np.zeros(len(mean))
        for shape, has in zip(points, seen, strict=True):
            if (has & known).sum() >= 3 and np.ptp(shape[has & known], axis=0).any():
                turned = geometry.reflected(shape) if _other_hand(shape, mean) else shape
                total[has] += posed_on(turned[None, has], mean[has])[0]
                count += has
        mean = total / np.where(count, count, np.nan)[:, None]
        settled += bool((present(mean) == known).all())
    if not present(mean).all():
        raise InputError(
            f"Landmark {listing(np.flatnonzero(~present(mean)))} (counting from 0) cannot be "
            "estimated: no shape has it together with three landmarks that others have. "
            "Remove it from every shape."
        )
    return mean


def _check_enough(points: Array, ids: Sequence[str]) -> None:
    seen = present(points)
    highest = np.where(seen[..., None], points, -np.inf).max(axis=1)
    lowest = np.where(seen[..., None], points, np.inf).min(axis=1)
    poor = ~seen.all(axis=1) & ((seen.sum(axis=1) < 3) | (highest <= lowest).all(axis=1))
    if poor.any():
        raise InputError(
            f"Shape {listing(np.array(ids)[poor])} has fewer than three distinct "
            "landmarks, too few to estimate the rest from. Add landmarks or remove the shape."
        )
