"""The linear model of features, and the ways into and out of it."""

from functools import cached_property
from numbers import Integral, Real
from typing import Self

import attrs
import numpy as np

from . import geometry
from ._arrays import Array, read_only
from ._errors import InputError, StrategyError
from ._interfaces.reconstructor import Reconstructor
from ._interfaces.representation import Context, Representation
from ._method import Method
from ._modes import principal_components
from ._orientation import learn_orientation, wrong_handed
from ._procrustes import CHUNK
from ._shape import Part
from .runtime import in_chunks

NUDGE = 1e-3  # standard deviations, for the derivative of the points in the scores


@attrs.frozen(eq=False, slots=False)
class ShapeSpace:
    """Features = mean + b @ modes, for shapes whose points already correspond.

    mean, spread, weights: (f,), each feature's mean, standard deviation and weight.
    modes: (k, f), those kept, orthonormal under the weights.
    eigenvalues: of every mode, kept or not; the covariance divides by n − 1.
    unit: the mean RMS radius in the features' unit, so 1 where size is removed.
    """

    representation: Representation
    reconstructor: Reconstructor
    context: Context
    mean: Array = attrs.field(converter=read_only)
    spread: Array = attrs.field(converter=read_only)
    weights: Array = attrs.field(converter=read_only)
    modes: Array = attrs.field(converter=read_only)
    eigenvalues: Array = attrs.field(converter=read_only)
    unit: float

    @classmethod
    def learn(
        cls,
        points: Array,
        weights: Array,
        parts: tuple[Part, ...],
        method: Method,
        n_modes: float | None = None,
        radii: Array | None = None,
    ) -> Self:
        """Model complete, corresponding points (n, p, d) with point weights (p,).

        `n_modes` is a count, a share of the variance to explain, or None to ask the Cost.
        """
        representation = method.representation.of_points
        radii = geometry.sizes(points, weights) if radii is None else radii
        context = representation.context_for(points, weights, parts, radii)
        if "reflection" in representation.ignores:
            state = {**context.state, **learn_orientation(points, radii)}
            context = attrs.evolve(context, state=state)
        unit = 1.0 if "scale" in representation.ignores else float(radii.mean())
        found = principal_components(
            lambda block: representation.encode(block, context),
            points,
            representation.feature_weights(context),
        )
        modes = found.modes(_mode_count(found.eigenvalues / unit**2, method, n_modes))
        arrays = found.mean, found.spread, found.weights, modes, found.eigenvalues
        return cls(representation, method.chosen_reconstructor, context, *arrays, unit)

    @property
    def deviations(self) -> Array:
        """(k,): the standard deviation of each kept mode."""
        return np.sqrt(self.eigenvalues[: len(self.modes)])

    @cached_property
    def template(self) -> Array:
        """(p, d): the Procrustes mean, at the size of the model's shapes."""
        return read_only(self.context.reference * self.unit)

    @cached_property
    def mean_shape(self) -> Array:
        """(p, d): the points at b = 0."""
        return read_only(self.points(np.zeros((1, 0)))[0])

    def truncated(self, count: int) -> Self:
        """Return the model with at most `count` modes."""
        return attrs.evolve(self, modes=self.modes[:count])

    def encode(self, points: Array) -> Array:
        """Return the features (n, f) of points (n, p, d) in any pose."""
        return self.representation.encode(points, self.context)

    def scores(self, points: Array) -> Array:
        """Return b (n, k) for points (n, p, d) in any pose."""
        dual = (self.modes * self.weights).T
        size = max(CHUNK // len(self.mean), 1)
        blocks = in_chunks(lambda i: (self.encode(points[i]) - self.mean) @ dual, len(points), size)
        return np.concatenate(blocks)

    def features(self, scores: Array) -> Array:
        """Return the features (n, f) at b (n, k). Modes that b leaves out are at zero."""
        return np.asarray(self.mean + scores @ self.modes[: scores.shape[1]])

    def points(self, scores: Array) -> Array:
        """Return the points (n, p, d) at b (n, k), posed on the mean."""
        if not len(scores):
            return np.empty((0, *self.template.shape))
        size = max(4 * CHUNK // len(self.mean), 8)
        if len(scores) <= size:
            return self.reconstruct(self.features(scores))
        blocks = in_chunks(lambda i: self.reconstruct(self.features(scores[i])), len(scores), size)
        return np.concatenate(blocks)

    def reconstruct(self, features: Array) -> Array:
        """Return the points (n, p, d) that best have these features, posed on the mean."""
        points = self.reconstructor.reconstruct(features, self)
        ignores = self.representation.ignores
        if "decoding" in self.reconstructor.requires or not {"rotation", "translation"} <= ignores:
            return points
        reference, weights = self.context.reference, self.context.weights
        if "reflection" in ignores:
            points = geometry.reflected(points, wrong_handed(points, self.context.state))
        return geometry.align(points, reference, weights, scale="scale" in ignores)

    def linearised(self, scores: Array) -> tuple[Array, Array]:
        """Return the points (p, d) at b (k,), and their derivative (k, p, d) in b."""
        steps = np.diag(NUDGE * self.deviations[: len(scores)])
        points = self.points(scores + np.concatenate([np.zeros((1, len(scores))), steps, -steps]))
        ahead, behind = np.split(points[1:], 2)
        return points[0], (ahead - behind) / (2 * steps.diagonal()[:, None, None])


def modes_explaining(eigenvalues: Array, share: float) -> int:
    """Return the fewest leading modes that explain this share of the variance."""
    explained = np.concatenate([[0], np.cumsum(eigenvalues)])
    return int(np.searchsorted(explained, share * explained[-1]))


def check_mode_count(n_modes: object) -> None:
    count = isinstance(n_modes, Integral) and int(n_modes) >= 0
    if not (n_modes is None or count or (isinstance(n_modes, Real) and 0 < float(n_modes) <= 1)):
        raise StrategyError(
            f"n_modes must be a whole number, or a share of the variance such as 0.95, "
            f"not {n_modes!r}."
        )


def _mode_count(eigenvalues: Array, method: Method, n_modes: float | None) -> int:
    rank = int(np.count_nonzero(eigenvalues))
    if n_modes is None:
        return min(max(method.cost.worth_keeping(eigenvalues), 1), rank)
    if not isinstance(n_modes, Integral):
        return modes_explaining(eigenvalues, n_modes)
    if n_modes > rank:
        raise InputError(
            f"n_modes is {n_modes}, but these shapes vary in only {rank} ways. "
            f"Ask for at most {rank}, or add shapes."
        )
    return int(n_modes)
