import attrs
import numpy as np

import shapewright as sw
from shapewright import Array, Context, geometry
from shapewright.runtime import kernel


@attrs.frozen
class Chords(sw.Representation):
    """The distances between all pairs of points, in the order of `numpy.triu_indices(p, 1)`.

    A chord's weight is the product of its ends' weights, normalised to sum to 1. The chord paper
    gives each of its m chords the weight 1, so its eigenvalues are m times these. Without
    `keep_size`, each shape is first given RMS radius 1.
    """

    name = "chords"
    keep_size: bool = sw.option(True)

    @property
    def ignores(self) -> frozenset[str]:
        rigid = {"translation", "rotation", "reflection"}
        return frozenset(rigid if self.keep_size else rigid | {"scale"})

    @property
    def provides(self) -> frozenset[str]:
        return frozenset({"chord lengths"})

    @property
    def reconstructor(self) -> str:
        return "gauss-newton"

    def encode(self, points: Array, context: Context) -> Array:
        n, p, _ = points.shape
        lengths = np.empty((n, p * (p - 1) // 2))
        _lengths(np.array(points, float, order="C"), lengths)
        if not self.keep_size:
            lengths /= geometry.centred(points, context.weights)[2][:, None]
        return lengths

    def feature_weights(self, context: Context) -> Array:
        weights = context.weights
        products = np.outer(weights, weights)[~np.tri(len(weights), dtype=bool)]
        return np.asarray(products / products.sum())

    def pull_back(self, points: Array, context: Context, gradient: Array) -> Array:
        pulled = np.zeros(points.shape)
        _pull(np.array(points, float, order="C"), np.array(gradient, float, order="C"), pulled)
        if self.keep_size:
            return pulled
        moved, _, radii = geometry.centred(points, context.weights)
        growth = np.einsum("npd,npd->n", pulled, moved) / radii**2
        pulled -= growth[:, None, None] * moved * context.weights[:, None]
        return np.asarray(pulled / radii[:, None, None])

    def pull_back_weights(
        self, points: Array, context: Context, gradient: Array, weight_gradient: Array
    ) -> Array:
        weights = context.weights
        table = np.zeros((len(weights), len(weights)))
        centred = weight_gradient - weight_gradient @ self.feature_weights(context)
        table[~np.tri(len(weights), dtype=bool)] = centred
        pulled = (table + table.T) @ weights * 2 / (weights.sum() ** 2 - weights @ weights)
        if not self.keep_size:
            moved, _, radii = geometry.centred(points, weights)
            growth = np.einsum("nf,nf->n", gradient, self.encode(points, context)) / radii**2
            pulled -= growth @ np.square(moved).sum(axis=2) / 2
        return np.asarray(pulled)


@kernel
def _lengths(points: Array, lengths: Array) -> None:
    n, p, d = points.shape
    for s in range(n):
        chord = 0
        for i in range(p):
            for j in range(i + 1, p):
                square = 0.0
                for axis in range(d):
                    square += (points[s, i, axis] - points[s, j, axis]) ** 2
                lengths[s, chord] = np.sqrt(square)
                chord += 1


@kernel
def _pull(points: Array, gradient: Array, pulled: Array) -> None:
    n, p, d = points.shape
    for s in range(n):
        chord = 0
        for i in range(p):
            for j in range(i + 1, p):
                square = 0.0
                for axis in range(d):
                    square += (points[s, i, axis] - points[s, j, axis]) ** 2
                if square > 0:
                    force = gradient[s, chord] / np.sqrt(square)
                    for axis in range(d):
                        push = force * (points[s, i, axis] - points[s, j, axis])
                        pulled[s, i, axis] += push
                        pulled[s, j, axis] -= push
                chord += 1
