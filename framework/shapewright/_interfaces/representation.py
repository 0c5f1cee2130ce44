from abc import abstractmethod
from typing import TYPE_CHECKING

import attrs
import numpy as np

from .._arrays import Array, State
from .._correspondence import Correspondence, as_given
from .._differences import STEP, gradient_by_differences
from .._procrustes import procrustes_mean
from .._shape import Part
from .._shape_set import ShapeSet
from .strategy import Strategy

if TYPE_CHECKING:
    from .._method import Method


@attrs.frozen(eq=False)
class Context:
    """What a representation knows besides the points.

    weights: (p,), summing to 1, from the InnerProduct.
    parts: how the points are joined.
    reference: (p, d), the Procrustes mean of the training shapes, centred, with RMS radius 1.
    state: what `learn` returned.
    """

    weights: Array
    parts: tuple[Part, ...]
    reference: Array
    state: State = attrs.field(factory=dict)


@attrs.frozen
class Representation(Strategy):
    """Turns shapes into feature vectors. Only `encode` has to be written.

    Features are lengths: in the data's unit, or in units of the shape's RMS radius if it
    `ignores` "scale". Points are (n, p, d) and features (n, f) throughout.
    """

    role = "representation"

    @property
    def ignores(self) -> frozenset[str]:
        """Which of "translation", "rotation", "scale" and "reflection" leave features alone."""
        return frozenset()

    @property
    def provides(self) -> frozenset[str]:
        decodes = type(self).decode is not Representation.decode
        return frozenset({"decoding"} if decodes else ())

    @property
    def requires(self) -> frozenset[str]:
        return frozenset({"corresponding points"})

    @property
    def reconstructor(self) -> str:
        """The name of the Reconstructor to use when none is chosen."""
        return "linear" if "decoding" in self.provides else "stress"

    def context_for(
        self, points: Array, weights: Array, parts: tuple[Part, ...], radii: Array | None = None
    ) -> Context:
        """Learn the Context of a training set. Override `learn`, not this."""
        context = Context(weights, parts, procrustes_mean(points, weights, radii))
        return attrs.evolve(context, state=dict(self.learn(points, context)))

    def learn(self, points: Array, context: Context) -> State:
        """Return named arrays for `context.state`. The framework keeps and saves them."""
        return {}

    @abstractmethod
    def encode(self, points: Array, context: Context) -> Array:
        """Return the features of each shape, which must not depend on the other shapes."""

    def feature_weights(self, context: Context) -> Array | float:
        """Return each feature's weight (f,) in the covariance, or one weight for all."""
        return 1.0

    def decode(self, features: Array, context: Context) -> Array:
        """Return points with these features, where there is a formula for them."""
        raise NotImplementedError(f"{self.label} cannot decode: use the reconstructor 'stress'.")

    def jacobian(self, points: Array, context: Context) -> Array:
        """Return the derivative (n, p·d, f) of the features in the points."""
        steps = STEP * points.std(axis=1).max(axis=1)[:, None, None]
        units = np.eye(points[0].size).reshape(-1, *points.shape[1:])
        rises = [
            self.encode(shape + step * units, context) - self.encode(shape - step * units, context)
            for shape, step in zip(points, steps, strict=True)
        ]
        slopes: Array = np.stack(rises) / (2 * steps)
        return slopes

    def pull_back(self, points: Array, context: Context, gradient: Array) -> Array:
        """Turn a gradient in the features (n, f) into one in the points (n, p, d)."""
        pulled = [
            self.jacobian(shape[None], context)[0] @ row
            for shape, row in zip(points, gradient, strict=True)
        ]
        return np.reshape(pulled, points.shape)

    def pull_back_weights(
        self, points: Array, context: Context, gradient: Array, weight_gradient: Array
    ) -> Array:
        """Turn gradients in the features (n, f) and their weights (f,) into one in the point
        weights (p,). Weights always sum to 1, so a constant added to the result does no harm.
        """

        def value(weights: Array) -> float:
            moved = attrs.evolve(context, weights=weights / weights.sum())
            through_weights = np.sum(self.feature_weights(moved) * weight_gradient)
            return float(np.vdot(self.encode(points, moved), gradient) + through_weights)

        return gradient_by_differences(value, context.weights)

    # The rest is for representations that find the corresponding points, as `curves` does.

    @property
    def of_points(self) -> "Representation":
        """The representation that encodes the points once they correspond."""
        return self

    def around(self, chosen: "Representation") -> "Representation":
        """Return what a method with this representation uses when the user chooses another."""
        return chosen

    def correspond(self, shapes: ShapeSet, method: "Method", mirror: bool) -> Correspondence:
        """Find corresponding points on a training set, and if asked, which shapes to mirror."""
        return as_given(shapes, method.inner_product, mirror)

    def match(self, shapes: ShapeSet, learnt: Correspondence) -> Correspondence:
        """Find the points on unseen shapes that correspond to those of the training set."""
        return learnt.extended_to(shapes)
