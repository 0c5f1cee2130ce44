"""The two sources of features in the search: the sampled points, and the guides.

Each is read at a density of its own, since guides change much faster along an outline than
position does. What a term needs to keep fixed during a search is its `state`.
"""

from collections.abc import Callable
from typing import TypeAlias

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.runtime import kernel

from .tables import Table

# From gradients in the features and (unless None) their weights, to gradients in the places and
# (unless None) the point weights.
PullBack: TypeAlias = Callable[[Array, Array | None], tuple[Array, Array | None]]
Features: TypeAlias = tuple[Array, Array, PullBack]


@attrs.frozen(eq=False)
class PointsTerm:
    """The features that a point representation gives to the positions."""

    table: Table
    representation: sw.Representation

    def learn(self, nodes: Array, weights: Array) -> sw.State:
        points = self.table.read(nodes, np.arange(len(nodes)))[0].swapaxes(1, 2).copy()
        context = self.representation.context_for(points, weights, self.table.sampling.parts)
        return {"reference": context.reference} | {f"own.{k}": v for k, v in context.state.items()}

    def __call__(self, nodes: Array, rows: Array, weights: Array, state: sw.State) -> Features:
        values, slopes = self.table.read(nodes, rows)
        own = {name[4:]: array for name, array in state.items() if name.startswith("own.")}
        context = sw.Context(weights, self.table.sampling.parts, state["reference"], own)
        points, how = values.swapaxes(1, 2).copy(), self.representation

        def pull_back(gradient: Array, on_weights: Array | None) -> tuple[Array, Array | None]:
            pulled = how.pull_back(points, context, gradient)
            if on_weights is not None:
                on_weights = how.pull_back_weights(points, context, gradient, on_weights)
            return pulled[..., 0] * slopes[:, 0] + pulled[..., 1] * slopes[:, 1], on_weights

        features = how.encode(points, context)
        return features, how.feature_weights(context) * np.ones(features.shape[1]), pull_back

    def steepness(self, nodes: Array, weights: Array, state: sw.State) -> Array:
        """Return the squared rate (p,) at which a typical shape's features move with each place."""
        slopes = self.table.read(nodes, np.arange(len(nodes)))[1]
        return np.asarray(np.square(slopes).sum(axis=1).mean(axis=0))


@attrs.frozen(eq=False)
class GuidesTerm:
    """The guides. The first `turning` pairs of channels are vectors, which each shape turns onto
    the set's mean.
    """

    table: Table
    turning: int

    def learn(self, nodes: Array, weights: Array) -> sw.State:
        rows = np.arange(len(nodes))
        reference = self.table.read(nodes[:1], rows[:1])[0][0]
        for _ in range(3):
            reference = self._turned(nodes, rows, weights, reference)[0].mean(axis=0)
        return {"reference": reference}

    def _turned(
        self, nodes: Array, rows: Array, weights: Array, reference: Array
    ) -> tuple[Array, ...]:
        values, slopes = self.table.read(nodes, rows)
        swings, levers = np.zeros((2, len(rows), len(weights)))
        _turn(values, slopes, reference[: 2 * self.turning], weights, swings, levers)
        return values, slopes, swings, levers

    def __call__(self, nodes: Array, rows: Array, weights: Array, state: sw.State) -> Features:
        values, slopes, swings, levers = self._turned(nodes, rows, weights, state["reference"])
        x, y = slice(0, 2 * self.turning, 2), slice(1, 2 * self.turning, 2)

        def pull_back(gradient: Array, on_weights: Array | None) -> tuple[Array, Array | None]:
            gradient = gradient.reshape(values.shape)
            torques = np.vecdot(gradient[:, y], values[:, x]) - np.vecdot(
                gradient[:, x], values[:, y]
            )
            torques = torques.sum(axis=1)
            if on_weights is not None:
                on_weights = on_weights.reshape(-1, len(weights)).sum(axis=0) + torques @ levers
            on_places = np.einsum("ncp,ncp->np", gradient, slopes) + torques[:, None] * swings
            return on_places, on_weights

        return values.reshape(len(rows), -1), np.tile(weights, values.shape[1]), pull_back

    def steepness(self, nodes: Array, weights: Array, state: sw.State) -> Array:
        slopes = self._turned(nodes, np.arange(len(nodes)), weights, state["reference"])[1]
        return np.asarray(np.square(slopes.mean(axis=0)).sum(axis=0))


@kernel
def _turn(
    values: Array, slopes: Array, reference: Array, weights: Array, swings: Array, levers: Array
) -> None:
    """Turn the vectors onto the reference, in place. `swings` and `levers` get the derivatives of
    each shape's angle in the places and in the weights.
    """
    for i in range(len(values)):
        cos, sin = 1e-150, 0.0
        for c in range(0, len(reference), 2):
            x, y, u, v = values[i, c], values[i, c + 1], reference[c], reference[c + 1]
            for j in range(len(weights)):
                cos += weights[j] * (x[j] * u[j] + y[j] * v[j])
                sin += weights[j] * (x[j] * v[j] - y[j] * u[j])
        inverse = 1 / np.sqrt(cos * cos + sin * sin)
        cos, sin = cos * inverse, sin * inverse
        for c in range(0, len(reference), 2):
            x, y, u, v = values[i, c], values[i, c + 1], reference[c], reference[c + 1]
            dx, dy = slopes[i, c], slopes[i, c + 1]
            for j in range(len(weights)):
                x[j], y[j] = cos * x[j] - sin * y[j], sin * x[j] + cos * y[j]
                dx[j], dy[j] = cos * dx[j] - sin * dy[j], sin * dx[j] + cos * dy[j]
                levers[i, j] += inverse * (x[j] * v[j] - y[j] * u[j])
                swings[i, j] += inverse * (dx[j] * v[j] - dy[j] * u[j]) * weights[j]
