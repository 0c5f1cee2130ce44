"""The likeliest whole shape given some of its points, and what stays uncertain."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from .. import geometry
from .._arrays import Array
from .._errors import InputError
from .._evidence import Instance, fit_evidence
from .._space import ShapeSpace

if TYPE_CHECKING:
    from .._fitted import FittedModel


@attrs.frozen(eq=False, slots=False, repr=False)
class Posterior:
    """A Gaussian over the scores of a model, given some points. Shapes are in the points' frame.

    space, given, noise: the model, the points (p, d) with NaN where unknown, and the standard
        deviation of each coordinate about the model's shape, in the points' unit.
    """

    space: ShapeSpace
    given: Array
    noise: float
    _fit: Instance

    @classmethod
    def of(cls, space: ShapeSpace, given: Array, noise: float, steps: int = 30) -> "Posterior":
        p, d = given.shape
        precisions = np.broadcast_to(np.eye(d) / noise**2, (p, d, d))
        return cls(space, given, noise, fit_evidence(space, given, precisions, steps=steps))

    @property
    def points(self) -> Array:
        """(p, d): the likeliest shape of the model."""
        return self._fit.points

    @property
    def scores(self) -> Array:
        """(k,): its scores."""
        return self._fit.scores

    @property
    def covariance(self) -> Array:
        """(k, k): what is left uncertain in the scores."""
        return self._fit.covariance

    @cached_property
    def _axes(self) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(self.covariance)
        return values[::-1].clip(0), vectors.T[::-1]

    @property
    def eigenvalues(self) -> Array:
        """(k,): the variance of each mode of the remaining uncertainty, in falling order."""
        return self._axes[0]

    def instances(self, deviations: Array) -> Array:
        """Return shapes (n, p, d) at `deviations` (n, k or fewer) along the remaining modes.

        Each is posed anew on the given points, since the pose is as uncertain as the scores.
        """
        deviations = np.atleast_2d(deviations)
        steps = (np.sqrt(self.eigenvalues)[:, None] * self._axes[1])[: deviations.shape[1]]
        shapes = self.space.points(self.scores + deviations @ steps)
        return posed_on(shapes, self.given, scale="scale" in self.space.representation.ignores)

    def sample(self, n: int = 1, seed: int | None = None) -> Array:
        """Return n shapes (n, p, d) that agree with the given points."""
        if n < 1:
            raise InputError(f"Ask for at least one shape, not {n}.")
        return self.instances(np.random.default_rng(seed).standard_normal((n, len(self.scores))))

    @cached_property
    def spread(self) -> Array:
        """(p,): the RMS distance of each point from its likeliest place."""
        steps = np.eye(len(self.scores))
        if not steps.size:
            return np.zeros(len(self.points))
        swings = (self.instances(steps) - self.instances(-steps)) / 2
        return np.asarray(np.sqrt(np.square(swings).sum(axis=(0, 2))))

    def __repr__(self) -> str:
        left = self.eigenvalues.sum() / (np.square(self.space.deviations).sum() or 1)
        return (
            f"<Posterior: {present(self.given).sum()} of {len(self.given)} points given, "
            f"{left:.1%} of the variance left>"
        )


def posterior_given(fitted: "FittedModel", points: Any, noise: float | None) -> Posterior:
    """Check what a user gave, and condition the model on it."""
    space = fitted.space
    p, d = space.mean_shape.shape
    given: Array = np.full((p, d), np.nan)
    try:
        if isinstance(points, Mapping):
            given[list(points)] = np.reshape(list(points.values()), (len(points), d))
        else:
            given = np.array(points, float)
    except (TypeError, ValueError, IndexError):
        given = np.empty(0)
    if given.shape != (p, d) or np.isinf(given).any():
        raise InputError(
            f"Give an array of shape ({p}, {d}) with NaN for the unknown points, or a dictionary "
            f"from indices below {p} to points of {d} coordinates."
        )
    if len(np.unique(given[present(given)], axis=0)) < d:
        raise InputError(f"It takes at least {d} distinct points to fix the pose. Give more.")
    if noise is None:
        free = "scale" in space.representation.ignores
        radius = geometry.sizes(posed_on(space.mean_shape[None], given, free))[0]
        noise = fitted.inspector.noise * radius
    if not 0 < noise < np.inf:
        raise InputError(f"The noise must be a length above zero, not {noise!r}.")
    return Posterior.of(space, given, float(noise))


def present(points: Array) -> Array:
    """Return (..., p): which points have all their coordinates."""
    return np.asarray(~np.isnan(points).any(axis=-1))


def posed_on(shapes: Array, target: Array, scale: bool = True) -> Array:
    """Move whole shapes (n, p, d) to fit, by least squares, the points that `target` has."""
    seen = present(target)
    centre = target[seen].mean(axis=0)
    aligned, matrices, centroids = geometry.superimpose(shapes[:, seen], target[seen], scale=scale)
    if scale:
        growth = np.einsum("npd,pd->n", aligned, target[seen] - centre) / seen.sum()
        matrices = matrices * growth[:, None, None]
    return np.asarray((shapes - centroids[:, None]) @ matrices + centre)
