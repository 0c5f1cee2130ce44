"""What shapes and poses the search expects, as a linear Gaussian model of the points."""

from functools import cached_property
from typing import Self

import attrs
import numpy as np

from .._arrays import Array
from .._fitted import FittedModel
from .layout import Layout

EXAMPLES = 200  # training shapes are enough to span the model
WIDER = 1.5  # an unseen shape varies more than the training shapes do in their own model
BENDS = ((0.03, 0.3), (0.006, 0.08))  # smooth deformations: standard deviation and length, in radii
POSE = 0.2  # standard deviation of a change of pose, in radians and radii
ROUGH = 0.1  # standard deviation of the turn of a start, in radians
TURNS = 18  # at which a whole image is surveyed
DIRECTIONS = 96  # the most that are kept,
FAINT = 0.004  # and the least length that one may have


@attrs.frozen(eq=False, slots=False)
class Prior:
    """points = centre + axis · (mean + θ @ basis), with θ standard normal.

    basis: (4 + k, p): growth, turn, two shifts, then changes of shape, the largest first.
    departures: (n, p), of the model's versions of the training shapes from the mean. Taking
        these, and not the modes, follows a model that is not linear in its points.
    """

    layout: Layout
    basis: Array
    departures: Array

    @classmethod
    def of(cls, fitted: FittedModel, flexibility: float) -> Self:
        space, scores = fitted.space, fitted.scores
        mean = space.mean_shape @ [1, 1j]
        mean = (mean - mean.mean()) / mean.std()
        layout = Layout.of(mean, fitted.correspondence.parts)
        shapes = space.points(scores[:: -(-len(scores) // EXAMPLES)]) @ [1, 1j]
        axes, centres = poses(mean, shapes)
        departures = (shapes - centres[:, None]) / axes[:, None] - mean
        rows = [departures * np.sqrt(WIDER / (len(shapes) - 1))]
        for deviation, length in BENDS:
            # Overlapping bumps with independent heights have a squared-exponential covariance.
            distances = layout.distances(layout.spaced(length / 1.5, 128), np.arange(len(mean)))
            bumps = np.exp(-np.square(distances / length))
            bumps *= flexibility * deviation / np.maximum(np.linalg.norm(bumps, axis=0), 0.1)
            rows += [bumps, 1j * bumps]
        flat = np.concatenate(rows).view(float)
        variances, mixtures = np.linalg.eigh(flat @ flat.T)
        count = min(np.count_nonzero(variances > FAINT**2), DIRECTIONS)
        changes = (mixtures.T[::-1][:count] @ flat).view(complex)
        moves = POSE * np.array([mean, 1j * mean, np.ones_like(mean), np.full_like(mean, 1j)])
        return cls(layout, np.concatenate([moves, changes]), departures)

    @cached_property
    def many_shapes(self) -> Array:
        """To try near a start."""
        return self._draws(400, 0.15, 0.22)

    @cached_property
    def few_shapes(self) -> Array:
        """To try all over an image, at each size and turn of the survey."""
        return self._draws(64, 0.1, np.pi / TURNS)

    @cached_property
    def bounds(self) -> Array:
        """(2, 2): the least and the greatest x and y that a shape usually reaches."""
        points = self.many_shapes[..., None].view(float)
        return np.asarray(np.median([points.min(axis=1), points.max(axis=1)], axis=1))

    @property
    def extent(self) -> float:
        """How far a shape may reach from its centre along x or y, in RMS radii."""
        return 1.2 * float(np.abs(self.bounds).max())

    def _draws(self, count: int, growth: float, turn: float) -> Array:
        """Return (count, p): the mean, then shapes of the model, each resized and turned by up
        to these amounts. Half lie near a training shape, and half anywhere in the Gaussian.
        """
        rng, n = np.random.default_rng(0), len(self.departures)
        changes = rng.normal(size=(count, n)) / np.sqrt(n - 1) @ self.departures
        changes[::2] = 0.4 * changes[::2] + self.departures[np.arange(0, count, 2) // 2 % n]
        moves = np.exp(rng.uniform(-1, 1, (count, 2)) @ [growth, 1j * turn])
        changes[0], moves[0] = 0, 1
        return np.asarray((self.layout.mean + changes) * moves[:, None])


def poses(mean: Array, shapes: Array) -> tuple[Array, Array]:
    """Return the axis and centre for which centre + axis · mean is nearest to each of `shapes`."""
    return shapes @ mean.conj() / len(mean), shapes.mean(axis=-1)


def are_mirrored(mean: Array, shapes: Array) -> Array:
    """Return whether each of `shapes` is clearly nearer to the mirror image of `mean`."""
    sizes = shapes.std(axis=-1)
    direct, mirrored = (1 - np.abs(poses(m, shapes)[0]) / sizes for m in (mean, mean.conj()))
    return np.asarray(mirrored < direct / 2 - 1e-9)


@attrs.frozen
class Upright:
    """How the training shapes were turned: the usual `angle`, and its `spread` in radians.

    It steadies a round shape, whose turn the image hardly shows. Its tails are those of Student's
    t, so that it lets go of a shape that is evidently turned some other way.
    """

    angle: float = 0.0
    spread: float = 1e3

    @classmethod
    def of(cls, axes: Array) -> Self:
        angle = np.angle(np.sum(axes / np.abs(axes)))
        squares = np.square(np.angle(axes * np.exp(-1j * angle))).sum()
        return cls(float(angle), float(np.sqrt(squares / (len(axes) - 1) + 0.01**2)))

    def departure(self, axes: Array) -> Array:
        return np.asarray(np.angle(axes * np.exp(-1j * self.angle)))

    def correction(self, axis: Array) -> float:
        """Return the turn that would make the best of a rough start with this axis."""
        departure = self.departure(axis)
        share = 1 - 1 / (1 + self.precision(departure) * ROUGH**2)
        return float(-departure * share * (abs(departure) < 3 * ROUGH))

    def precision(self, departure: Array) -> Array:
        """Return the precision of the Gaussian that pulls as this does, this far from `angle`."""
        return np.asarray(9 / (8 * self.spread**2 + np.square(departure)))

    def cost(self, departure: Array) -> Array:
        """Return the negative log density, which stops growing at one shape in a thousand."""
        return np.asarray(np.minimum(4.5 * np.log1p(np.square(departure / self.spread) / 8), 7))
