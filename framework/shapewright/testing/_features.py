"""The laws of the way from shapes to features and back."""

from typing import Any

import attrs
import numpy as np

from .. import examples, geometry
from .._arrays import Array
from .._errors import StrategyError, listing
from .._interfaces.reconstructor import Reconstructor
from .._interfaces.representation import Context, Representation
from .._model import ShapeModel
from .._shape_set import ShapeSet, as_shape_set
from ._laws import EXACT, Laws

ITERATED = 2e-3  # the tolerance for what is found by a search
MATCHED = 0.02  # and for points that are found on outlines


def check_representation(representation: Any, shapes: Any = None) -> None:
    """Check invariance, units, the round trip and every gradient.

    `shapes` are a few sets of landmarks to try it on, by default closed rings of 12 points in 2-D.
    For a representation that finds corresponding points they are outlines, and that is checked too.
    """
    chosen = Representation.resolve(representation)
    laws = Laws(chosen)
    if "outlines" in chosen.requires:
        shapes = examples.as_outlines(examples.ventricles(6))[0] if shapes is None else shapes
        _check_matching(laws, chosen, shapes)
        chosen, shapes = chosen.of_points, None
    shapes = _landmarks(shapes)
    points = np.array(shapes.to_array())
    weights = laws.rng.uniform(1, 2, points.shape[1:2])
    context = laws.call(chosen.context_for, points, weights / weights.sum(), shapes[0].parts)
    plain = all(isinstance(a, np.ndarray) and a.dtype != object for a in context.state.values())
    laws.require(plain, "saving: `learn` returns only arrays of numbers or text")
    features = laws.call(chosen.encode, points, context)
    laws.array(features, (len(points), np.shape(features)[-1]), "the result of `encode`")
    laws.independent(lambda some: chosen.encode(some, context), points, EXACT)
    _check_poses(laws, chosen, points, context)
    if "decoding" in chosen.provides:
        decoded = laws.call(chosen.decode, features, context)
        again = chosen.encode(laws.array(decoded, points.shape, "the result of `decode`"), context)
        laws.close(again, features, "the round trip: decoded points have the same features", 1e-6)
    _check_gradients(laws, chosen, points, context)


def check_reconstructor(reconstructor: Any, representation: Any = None, shapes: Any = None) -> None:
    """Check that real shapes come back from their features, in any unit and in any company.

    By default it is tried with `landmarks` and with `chords`, where it suits them.
    """
    chosen = Reconstructor.resolve(reconstructor)
    laws, shapes = Laws(chosen), _landmarks(shapes)
    choices = ["landmarks", "chords"] if representation is None else [representation]
    suited = [r for r in map(Representation.resolve, choices) if chosen.requires <= r.provides]
    if not suited:
        raise StrategyError(f"Give a representation that provides {listing(chosen.requires)}.")
    for each in suited:
        for unit in 1e-3, 1e3:
            scaled = shapes.replace(points=shapes.points * unit)
            model = ShapeModel(representation=each, reconstructor=chosen).fit(scaled)
            space, points = model.fitted_.space, scaled.to_array()
            features = space.encode(points)
            rebuilt = laws.call(chosen.reconstruct, features, space)
            laws.array(rebuilt, points.shape, "the result of `reconstruct`")
            law = f"the round trip: points rebuilt from {each.label} have the same features"
            laws.close(space.encode(rebuilt), features, law, ITERATED)
            unreal = features + laws.rng.normal(size=features.shape) * space.spread / 10
            laws.array(chosen.reconstruct(unreal, space), points.shape, "a fit to unreal features")
            laws.independent(space.reconstruct, unreal, ITERATED)


def _landmarks(shapes: Any) -> ShapeSet:
    return examples.worms(8) if shapes is None else as_shape_set(shapes)


def _check_poses(laws: Laws, chosen: Representation, points: Array, context: Context) -> None:
    n, _, d = points.shape
    turns = np.linalg.qr(laws.rng.normal(size=(n, d, d)))[0]
    moved = {
        "translation": points + laws.rng.normal(size=(n, 1, d)) * points.std(),
        "rotation": points @ geometry.reflected(turns, np.linalg.det(turns) < 0),
        "scale": points * laws.rng.uniform(0.2, 5, (n, 1, 1)),
        "reflection": geometry.reflected(points),
    }
    laws.require(chosen.ignores <= moved.keys(), f"form: `ignores` has only {listing(moved)}")
    features = chosen.encode(points, context)
    for pose in sorted(chosen.ignores):
        law = f"invariance: it `ignores` {pose}, so that leaves the features alone"
        laws.close(chosen.encode(moved[pose], context), features, law)
    larger = chosen.context_for(points * 8, context.weights, context.parts)
    expected = features if "scale" in chosen.ignores else features * 8
    law = "units: features are lengths, unless it `ignores` scale"
    laws.close(chosen.encode(points * 8, larger), expected, law)


def _check_gradients(laws: Laws, chosen: Representation, points: Array, context: Context) -> None:
    n, f = chosen.encode(points, context).shape
    weights = np.asarray(chosen.feature_weights(context))
    sound = weights.shape in [(), (f,)] and (weights >= 0).all() and 0 < weights.sum() < np.inf
    laws.require(sound, f"form: `feature_weights` gives one weight or {f}, none below zero")
    pull, weight_pull = laws.rng.normal(size=(n, f)), laws.rng.normal(size=f)

    def value(points: Array, weights: Array = context.weights) -> Any:
        moved = attrs.evolve(context, weights=weights)
        through_weights = np.sum(chosen.feature_weights(moved) * weight_pull)
        return np.vdot(chosen.encode(points, moved), pull) + through_weights

    jacobian = laws.call(chosen.jacobian, points, context)
    chained = laws.array(jacobian, (n, points[0].size, f), "`jacobian`") @ pull[..., None]
    laws.gradient(value, points, chained.reshape(points.shape), "`jacobian`")
    laws.gradient(value, points, laws.call(chosen.pull_back, points, context, pull), "`pull_back`")
    claimed = laws.call(chosen.pull_back_weights, points, context, pull, weight_pull)
    laws.gradient(
        lambda w: value(points, w), context.weights, claimed, "`pull_back_weights`", fixed_sums=True
    )


def _check_matching(laws: Laws, chosen: Representation, shapes: ShapeSet) -> None:
    model = ShapeModel("arc-length", representation=chosen).fit(shapes)
    turn = 3 * np.array([[0.6, 0.8], [-0.8, 0.6]])
    anchors = None if shapes.anchors is None else shapes.anchors @ turn
    moved = shapes.replace(points=shapes.points @ turn, anchors=anchors)
    centroids = model.correspondence_.mean(axis=1, keepdims=True)
    found = model.match(moved).points @ np.linalg.inv(turn)
    law = "invariance: `match` finds the training points again on turned and enlarged outlines"
    laws.close(found - centroids, model.correspondence_ - centroids, law, MATCHED)
