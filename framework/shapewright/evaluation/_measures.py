"""Compactness, generalisation and specificity, against the number of modes.

`model` is a ShapeModel, a Method or a method's name. Only its options are used: it is fitted afresh
and left unchanged, and its `n_modes` plays no part.
"""

import time
from typing import Any, TypeAlias

import attrs
import numpy as np

from .. import geometry
from .._arrays import Array
from .._method import Method
from .._model import ShapeModel
from .._shape_set import ShapeSet, as_shape_set
from .._space import ShapeSpace
from ..runtime import in_chunks, one_blas_thread, progress
from ._downdate import left_out_scores
from ._estimate import Estimate
from ._rulers import Ruler, ruler_for
from ._trial import EVERY_MODE, Trial, check_count, distances, truncations
from ._truth import error_against, true_landmarks

Recipe: TypeAlias = ShapeModel | Method | str

SAMPLES = 200
SHORTLIST = 6  # real shapes that a sample is measured to: the nearest by corresponding points
SINGLY = 100  # `evaluate` leaves out up to this many sets of landmarks one at a time


@attrs.frozen(eq=False)
class Evaluation:
    """Every measure of one method on one set, and the seconds that one warm fit took."""

    compactness: Estimate
    generalisation: Estimate
    specificity: Estimate
    landmark_error: Estimate | None
    seconds: float


def compactness(
    model: Recipe, shapes: Any, *, max_modes: int = 10, keep_size: bool = False
) -> Estimate:
    """The share of the shapes' squared distance from the mean that k modes explain."""
    trial = Trial.of(model, shapes, keep_size)
    return _compactness(trial, _count(max_modes, len(trial.shapes)))


def generalisation(
    model: Recipe,
    shapes: Any,
    *,
    max_modes: int = 10,
    folds: int | None = None,
    shared_correspondence: bool = False,
    keep_size: bool = False,
    seed: int = 0,
) -> Estimate:
    """The distance from a shape that was left out to its reconstruction with k modes.

    Shapes are left out one at a time, or in `folds` random groups. They have no part in finding
    the correspondence either, unless it is shared, which is quicker and flatters the method.
    """
    trial = Trial.of(model, shapes, keep_size)
    groups = _groups(len(trial.shapes), folds, seed)
    count = _count(max_modes, len(trial.shapes) - len(groups[0]))
    return _generalisation(trial, count, groups, shared_correspondence)


def specificity(
    model: Recipe,
    shapes: Any,
    *,
    max_modes: int = 10,
    samples: int = SAMPLES,
    keep_size: bool = False,
    seed: int = 0,
) -> Estimate:
    """The distance from a shape drawn from the Gaussian of k modes to the nearest real shape."""
    check_count("samples", samples, 2)
    trial = Trial.of(model, shapes, keep_size)
    return _specificity(trial, _count(max_modes, len(trial.shapes)), samples, seed)


def evaluate(
    model: Recipe,
    shapes: Any,
    *,
    truth: Any = None,
    max_modes: int = 10,
    folds: int | None = None,
    keep_size: bool = False,
    seed: int = 0,
) -> Evaluation:
    """Take all the measures, with `landmark_error` if there are true landmarks.

    By default, up to 100 sets of landmarks are left out singly, and anything else in five folds.
    """
    shapes = as_shape_set(shapes)
    marks = None if truth is None else true_landmarks(shapes, truth)
    trial = Trial.of(model, shapes, keep_size)
    if folds is None and not (shapes.corresponding and len(shapes) <= SINGLY):
        folds = 5
    groups = _groups(len(shapes), folds, seed)
    count = _count(max_modes, len(shapes) - len(groups[0]))
    # This comes first, and on a copy, so that the fit that is timed has nothing left to compile.
    general = _generalisation(attrs.evolve(trial), count, groups, False)
    start = time.perf_counter()
    found = trial.fitted.correspondence
    seconds = time.perf_counter() - start
    error = None
    if marks is not None:
        points = found.points * trial.units[:, None, None]
        error = error_against(marks, shapes, points, found.parts)
    specific = _specificity(trial, count, SAMPLES, seed)
    return Evaluation(_compactness(trial, count), general, specific, error, seconds)


def reconstruction_error(model: ShapeModel, shapes: Any) -> float:
    """Return the mean distance from shapes to what a fitted model makes of them, size apart."""
    space, shapes = model.fitted_.space, as_shape_set(shapes, model.fitted_.kind)
    found = model.match(shapes)
    scores, ruler = space.scores(found.same_handed), ruler_for(shapes, found, keep_size=False)
    rows = np.arange(len(shapes))
    return float(distances(space, ruler, rows, lambda i: scores[i, None], 1).mean())


def _count(max_modes: int, training: int) -> int:
    check_count("max_modes", max_modes, 1)
    return min(max_modes, max(training - 1, 1))


def _groups(n: int, folds: int | None, seed: int) -> list[Array]:
    """Return the shapes to leave out together, the largest group first."""
    if folds is not None:
        check_count("folds", folds, 2)
    if folds is None or folds >= n or n < 4:
        return list(np.arange(n)[:, None])
    return [np.sort(g) for g in np.array_split(np.random.default_rng(seed).permutation(n), folds)]


def _errors(space: ShapeSpace, ruler: Ruler, rows: Array, points: Array, count: int) -> Array:
    """Return (m, count + 1): the distances to shapes `rows` from the model's fits to `points`."""
    space = space.truncated(count)
    scores = space.scores(points)
    return distances(space, ruler, rows, lambda i: truncations(scores[i], count), count + 1)


def _compactness(trial: Trial, count: int) -> Estimate:
    points = trial.fitted.correspondence.same_handed
    squares = _errors(trial.fitted.space, trial.ruler, np.arange(len(points)), points, count) ** 2
    if not len(trial.fitted.space.modes):  # nothing varies, so nothing is left to explain
        return Estimate.of(np.ones(squares.shape))
    # Each shape's pull on the ratio of two means, whose spread gives the ratio's standard error.
    total = squares[:, 0].mean()
    left = squares.mean(axis=0) / total
    return Estimate.of(1 - left - (squares - squares[:, :1] * left) / total)


@one_blas_thread()
def _generalisation(trial: Trial, count: int, groups: list[Array], shared: bool) -> Estimate:
    shapes, everyone = trial.shapes, np.arange(len(trial.shapes))
    shared = shared or (shapes.corresponding and shapes.complete)
    if shared and len(groups) == len(shapes) and _is_plain(trial.fitted.space):
        space, scores = trial.fitted.space, trial.fitted.scores

        def left_out(i: slice) -> Array:
            return left_out_scores(scores[i], space.deviations**2, len(shapes), count)

        return Estimate.of(distances(space, trial.ruler, everyone, left_out, count + 1))
    errors = np.empty((len(shapes), count + 1))
    for number, out in enumerate(groups):
        progress(f"Leaving shapes out: fold {number + 1} of {len(groups)}")
        rest = np.delete(everyone, out)
        if shared:
            found = trial.fitted.correspondence
            points = found.same_handed
            space = ShapeSpace.learn(
                points[rest], found.weights, found.parts, trial.method, EVERY_MODE
            )
            errors[out] = _errors(space, trial.ruler, out, points[out], count)
        else:
            errors[out] = _unseen(trial, shapes[rest], shapes[out], count)
    return Estimate.of(errors)


def _is_plain(space: ShapeSpace) -> bool:
    """Whether the model owes nothing to its training set but the modes and a frame to align in."""
    return not space.context.state and "decoding" in space.reconstructor.requires


def _unseen(trial: Trial, training: ShapeSet, unseen: ShapeSet, count: int) -> Array:
    fitted = trial.learn(training)
    found = fitted.match(unseen)
    ruler = ruler_for(unseen, found, trial.keep_size)
    return _errors(fitted.space, ruler, np.arange(len(unseen)), found.same_handed, count)


def _specificity(trial: Trial, count: int, samples: int, seed: int) -> Estimate:
    progress("Drawing shapes from the model")
    space, ruler = trial.fitted.space.truncated(count), trial.ruler
    normal = np.random.default_rng(seed).standard_normal((count, samples)).T
    scores = normal[:, : len(space.modes)] * space.deviations
    weights = ruler.weights.mean(axis=0)

    def flat(points: Array) -> Array:
        aligned = geometry.align(points, space.context.reference, weights, not trial.keep_size)
        return np.asarray(aligned * np.sqrt(weights)[:, None]).reshape(len(points), -1)

    real = flat(trial.fitted.correspondence.same_handed)
    squares, few = np.vecdot(real, real), min(SHORTLIST, len(real))

    def nearest(i: slice) -> Array:
        block = truncations(scores[i], count)
        points = space.points(block.reshape(len(block) * (count + 1), block.shape[2]))
        shortlist = np.argpartition(squares - 2 * flat(points) @ real.T, few - 1)[:, :few]
        return np.asarray(ruler(points, shortlist).min(axis=1)).reshape(-1, count + 1)

    return Estimate.of(np.concatenate(in_chunks(nearest, samples, 16)))
