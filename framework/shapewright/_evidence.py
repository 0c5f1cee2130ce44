"""Fits pose and scores to evidence about where the points lie."""

import attrs
import numpy as np

from . import geometry
from ._arrays import Array
from ._space import ShapeSpace

TOLERANCE = 1e-8  # of the fall in the sum of squares that a step promises
HALVINGS = 12  # of a step that goes uphill


@attrs.frozen(eq=False)
class Instance:
    """A shape of the model, posed: points = space.points(scores) @ matrix + shift.

    `covariance` (k, k) is what the evidence leaves uncertain in the scores, with the pose free.
    """

    scores: Array
    matrix: Array
    shift: Array
    points: Array
    covariance: Array


def fit_evidence(
    space: ShapeSpace,
    targets: Array,
    precisions: Array,
    start: Instance | None = None,
    *,
    free_scale: bool | None = None,
    steps: int = 30,
) -> Instance:
    """Minimise Σⱼ (xⱼ − tⱼ)ᵀ Pⱼ (xⱼ − tⱼ) + Σₖ bₖ²/λₖ over pose and b, by Gauss-Newton.

    targets: (p, d); a row with NaN is no evidence.
    precisions: (p, d, d), the inverse covariance of each target, in the targets' frame.
    free_scale: whether the pose may resize the shape; by default, if the model ignores size.
    A pose that the evidence leaves free stays as it starts.
    """
    seen = ~np.isnan(targets).any(axis=1)
    targets, precisions = targets[seen], precisions[seen]
    k, d = len(space.modes), targets.shape[1]
    free_scale = "scale" in space.representation.ignores if free_scale is None else free_scale
    scores = np.zeros(k)
    if start is None:
        matrix, shift = _rigid_fit(space.mean_shape[seen], targets, free_scale)
    else:
        scores[: len(start.scores)], matrix, shift = start.scores[:k], start.matrix, start.shift
    turns = geometry.rotation_generators(d)
    moves = np.concatenate([turns, np.eye(d)[None]]) if free_scale else turns
    prior = np.diag(np.arange(k + len(moves) + d) < k).astype(float)

    def cost(shape: Array, scores: Array, matrix: Array, shift: Array) -> float:
        gaps = shape[seen] @ matrix + shift - targets
        misfit = np.einsum("pa,pab,pb->", gaps, precisions, gaps)
        return float(misfit + np.square(scores / space.deviations).sum())

    def moved(step: Array) -> tuple[Array, Array, Array, Array]:
        b = scores + step[:k] * space.deviations
        turn = np.tensordot(step[k : k + len(turns)], turns, 1) / 2
        growth = np.exp(step[k + len(turns) : -d].sum().clip(-5, 5))
        turned = growth * matrix @ np.linalg.solve(np.eye(d) - turn, np.eye(d) + turn)
        return space.points(b[None])[0], b, turned, shift + step[-d:]

    for _ in range(max(steps, 1)):
        shape, slopes = space.linearised(scores)
        posed = shape[seen] @ matrix
        # Scores are in standard deviations here, which keeps the system well scaled.
        columns = np.concatenate(
            [
                slopes[:, seen] @ matrix * space.deviations[:, None, None],
                posed @ moves,
                np.broadcast_to(np.eye(d)[:, None], (d, *posed.shape)),
            ]
        )
        pulls = (columns.transpose(1, 0, 2) @ precisions).transpose(1, 0, 2)
        pulls, columns = (a.reshape(len(prior), posed.size) for a in (pulls, columns))
        slope = pulls @ (targets - posed - shift).ravel()
        slope[:k] -= scores / space.deviations
        curvature = pulls @ columns.T + prior
        # The ridge holds a pose that the evidence leaves free.
        inverse = np.linalg.inv(curvature + np.diag(1e-12 * curvature.diagonal() + 1e-300))
        step, before = inverse @ slope, cost(shape, scores, matrix, shift)
        trials = (moved(step / 2**halving) for halving in range(HALVINGS))
        better = next((trial for trial in trials if cost(*trial) <= before), None)
        if better is not None:
            shape, scores, matrix, shift = better
        if better is None or step @ slope < TOLERANCE:
            break
    covariance = inverse[:k, :k] * np.outer(space.deviations, space.deviations)
    return Instance(scores, matrix, shift, shape @ matrix + shift, covariance)


def _rigid_fit(shape: Array, targets: Array, free_scale: bool) -> tuple[Array, Array]:
    if not np.any(targets != targets[:1]):  # one place, or none: there is no size or turn to take
        return np.eye(shape.shape[1]), (targets - shape).sum(axis=0) / max(len(shape), 1)
    _, (matrix,), (centroid,) = geometry.superimpose(shape[None], targets, scale=free_scale)
    matrix = matrix * geometry.sizes(targets[None]) if free_scale else matrix
    return matrix, targets.mean(axis=0) - centroid @ matrix
