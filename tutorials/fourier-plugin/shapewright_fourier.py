"""An example plugin: one Representation and one Cost."""

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array, Context


@attrs.frozen
class EllipticFourier(sw.Representation):
    """Elliptic Fourier descriptors of a closed outline, up to `harmonics`.

    Harmonic k is the ellipse x = a cos kt + b sin kt, y = c cos kt + d sin kt, where t runs evenly
    through the points. The descriptors are scaled to RMS radius 1 and turned onto the mean's.
    """

    name = "elliptic-fourier"
    harmonics: int = sw.option(16)

    @property
    def ignores(self) -> frozenset[str]:
        return frozenset({"translation", "rotation", "scale"})

    def learn(self, points: Array, context: Context) -> sw.State:
        _, p, d = points.shape
        if d != 2 or len(context.parts) > 1 or context.parts[0].kind == "open":
            raise sw.InputError("Elliptic Fourier descriptors need one closed outline in 2-D.")
        harmonics = np.arange(1, min(self.harmonics, (p - 1) // 2) + 1)
        angles = 2 * np.pi * np.outer(harmonics, np.arange(p)) / p
        waves = np.sqrt(2) * np.vstack([np.cos(angles), np.sin(angles)])
        return {"waves": waves, "mean": waves @ context.reference / p}

    def encode(self, points: Array, context: Context) -> Array:
        descriptors, poses = self._posed(points, context)
        return (descriptors * poses).view(float)

    def decode(self, features: Array, context: Context) -> Array:
        return context.state["waves"].T @ features.reshape(len(features), -1, 2)

    # The two gradients are optional. Without them, the search of outlines runs on differences.

    def pull_back(self, points: Array, context: Context, gradient: Array) -> Array:
        descriptors, poses = self._posed(points, context)
        mean, features = context.state["mean"] @ [1, 1j], descriptors * poses
        pull = np.ascontiguousarray(gradient).view(complex)
        # Take out what would only change the size or the turn, since `encode` undoes those.
        along, fit = np.vecdot(features, pull)[:, None], np.vecdot(mean, features)[:, None].real
        pull = pull - along.real * features - 1j * along.imag * mean / fit
        waves = context.state["waves"]
        return ((pull * poses.conj()) @ waves / waves.shape[1])[..., None].view(float)

    def pull_back_weights(
        self, points: Array, context: Context, gradient: Array, weight_gradient: Array
    ) -> Array:
        return np.zeros(points.shape[1])

    def _posed(self, points: Array, context: Context) -> tuple[Array, Array]:
        """Return complex descriptors (n, 2h), and the factors (n, 1) that scale and turn them."""
        waves = context.state["waves"]
        descriptors = points @ [1, 1j] @ waves.T / waves.shape[1]
        turns = np.exp(1j * np.angle(descriptors.conj() @ (context.state["mean"] @ [1, 1j])))
        return descriptors, (turns / np.linalg.norm(descriptors, axis=1))[:, None]


@attrs.frozen
class RootVariance(sw.Cost):
    """The sum of the modes' standard deviations, Σ √(λ + floor²) − floor.

    It favours few modes, less strongly than the description length. Modes above `floor` are kept.
    """

    name = "root-variance"
    floor: float = sw.option(0.003)

    def value(self, eigenvalues: Array) -> float:
        return float(np.sum(np.sqrt(eigenvalues + self.floor**2) - self.floor))

    def derivative(self, eigenvalues: Array) -> Array:
        return 0.5 / np.sqrt(eigenvalues + self.floor**2)

    def worth_keeping(self, eigenvalues: Array) -> int:
        return int(np.count_nonzero(eigenvalues >= self.floor**2))


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [EllipticFourier, RootVariance]
