import attrs
import numpy as np

import shapewright as sw
from shapewright import Array, Context, geometry


@attrs.frozen
class Landmarks(sw.Representation):
    """Coordinates after Procrustes alignment to the mean.

    Shapes get RMS radius 1 and are projected orthogonally onto the tangent plane at the mean m:
    f = y + (1 − ⟨y, m⟩) m. With `keep_size` they are only centred and turned.
    """

    name = "landmarks"
    keep_size: bool = sw.option(False)

    @property
    def ignores(self) -> frozenset[str]:
        return frozenset({"translation", "rotation"} | (set() if self.keep_size else {"scale"}))

    def encode(self, points: Array, context: Context) -> Array:
        aligned = geometry.align(points, context.reference, context.weights, not self.keep_size)
        features = aligned.reshape(len(points), -1)
        if not self.keep_size:
            mean = context.reference.ravel()
            features += np.outer(1 - features @ (self.feature_weights(context) * mean), mean)
        return features

    def feature_weights(self, context: Context) -> Array:
        return context.weights.repeat(context.reference.shape[1])

    def decode(self, features: Array, context: Context) -> Array:
        if not self.keep_size:
            mean = context.reference.ravel()
            squares = np.square(features - mean) @ self.feature_weights(context)
            features = features + np.outer(np.sqrt(np.maximum(1 - squares, 0)) - 1, mean)
        return features.reshape(-1, *context.reference.shape)

    def pull_back(self, points: Array, context: Context, gradient: Array) -> Array:
        _, matrices, on_aligned, rigid, growth = self._pose_forces(points, context, gradient)
        on_aligned = on_aligned - self.feature_weights(context) * (rigid + growth)
        return np.asarray(on_aligned.reshape(points.shape) @ matrices.transpose(0, 2, 1).copy())

    def pull_back_weights(
        self, points: Array, context: Context, gradient: Array, weight_gradient: Array
    ) -> Array:
        aligned, _, _, rigid, growth = self._pose_forces(points, context, gradient)
        total = weight_gradient - np.einsum("nf,nf->f", aligned, rigid + growth / 2)
        if not self.keep_size:
            mean = context.reference.ravel()
            total -= (gradient @ mean) @ aligned * mean
        return np.asarray(total.reshape(points.shape[1:]).sum(axis=1))

    def _pose_forces(self, points: Array, context: Context, gradient: Array) -> tuple[Array, ...]:
        """Differentiate the conditions that fix the pose: Σ w y = 0, Σ w |y|² = 1, and no torque.

        Returns the aligned shapes, their matrices, the gradient in them, and two fields over the
        points, for the rigid pose and for size, that say how each point acts through the pose.
        """
        n, p, d = points.shape
        reference, weights = context.reference, self.feature_weights(context)
        aligned, matrices, _ = geometry.superimpose(
            points, reference, context.weights, not self.keep_size
        )
        flat, growth = aligned.reshape(n, -1), np.zeros(1)
        if not self.keep_size:
            gradient = gradient - np.outer(
                gradient @ reference.ravel(), weights * reference.ravel()
            )
            growth = np.einsum("nf,nf->n", gradient, flat)[:, None] * flat
        turns = geometry.rotation_generators(d)
        swings = (reference - context.weights @ reference) @ turns
        moments = aligned.transpose(0, 2, 1) @ gradient.reshape(n, p, d)
        torques = moments.reshape(n, -1) @ turns.reshape(len(turns), -1).T
        levers = (swings[None] @ turns.transpose(0, 2, 1)[:, None]).reshape(-1, p * d)
        stiffness = (flat @ (levers * weights).T).reshape(n, len(turns), len(turns))
        # The ridge is for collinear points in 3-D, which can spin freely.
        angles = np.linalg.solve(stiffness + 1e-14 * np.eye(len(turns)), torques[..., None])[..., 0]
        shifts = geometry.translations(p, d)
        rigid = np.hstack([gradient @ shifts.T, angles]) @ np.vstack(
            [shifts, swings.reshape(-1, p * d)]
        )
        return flat, matrices, gradient, rigid, growth
