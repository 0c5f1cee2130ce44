from collections.abc import Sequence

import attrs
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import shapewright as sw
from shapewright import Array, State

from .channels import CHANNELS, channels, correlate

WINDOWS = 6000  # of background, for their covariance
TRUSTED = 2.0  # standard deviations of separation, below which a filter's voice is lowered
GAIN = 0.8


@attrs.frozen
class Filters(sw.Appearance):
    """Learns a filter for each point that tells its true place from the places around it.

    The filter is Fisher's discriminant on gradient channels, w = Σ⁻¹ (μ − μ₀). One covariance Σ
    serves all the points, which is why a dozen images are enough.

    radius: cells on each side of a filter's middle.
    ridge: added to Σ, as a share of its mean variance.
    sharing: cells along the outline over which neighbouring points pool their examples.
    """

    name = "filters"
    radius: int = sw.option(3, least=1, most=8)
    ridge: float = sw.option(0.3)
    sharing: float = sw.option(3.0, least=0)

    @property
    def requires(self) -> frozenset[str]:
        return frozenset({"images"})

    def learn(self, examples: Sequence[Sequence[sw.View]]) -> State:
        halves, background, covariance = self._moments(examples)
        covariance += (self.ridge * covariance.diagonal().mean() + 1e-9) * np.eye(len(covariance))
        near = np.exp(-0.5 * np.square(examples[0][0].separations / (self.sharing + 1e-9)))
        near /= near.sum(axis=1, keepdims=True)
        first, second = signals = near @ (halves - background)
        whitened = signals @ np.linalg.inv(covariance)
        filters = whitened.mean(axis=0)
        spread = np.sqrt(np.einsum("md,md->m", filters, first + second) / 2) + 1e-12
        # One half's filter on the other half's signal is free of the noise that both have fitted.
        separation = near @ (np.einsum("md,md->m", whitened[0], second) / spread)
        filters *= (GAIN * (separation / TRUSTED).clip(0, 1) / spread)[:, None]
        size = 2 * self.radius + 1
        return {
            "filters": filters.reshape(-1, CHANNELS, size, size).astype(np.float32),
            "offsets": np.einsum("md,md->m", filters, background).astype(np.float32),
        }

    def respond(self, view: sw.View, state: State) -> Array:
        responses = correlate(channels(view, self.radius), state["filters"])
        return np.asarray(responses - state["offsets"][:, None, None])

    def _moments(self, examples: Sequence[Sequence[sw.View]]) -> tuple[Array, Array, Array]:
        """Return the mean true window in each half of the images (2, m, d), the mean window
        anywhere (m, d), and the mean of the two kinds' covariances (d, d).
        """
        rng, size = np.random.default_rng(0), 2 * self.radius + 1
        views = [(i % 2, view) for i, several in enumerate(examples) for view in several]
        m, rows, columns = len(views[0][1].normals), views[0][1].rows, views[0][1].columns
        d, drawn = CHANNELS * size**2, -(-WINDOWS // len(views))
        sums, counts, products = np.zeros((2, m, d)), np.zeros(2), np.zeros((d, d))
        whole, others, owners = np.zeros(1), [], rng.integers(m, size=(len(views), drawn))
        for (half, view), some in zip(views, owners, strict=True):
            described = channels(view, self.radius)
            windows = sliding_window_view(described, (size, size), (2, 3))
            true = windows[:, :, rows // 2, columns // 2].reshape(m, d)
            sums[half] += true
            counts[half] += 1
            products += true.T @ true
            whole = whole + described
            cells = rng.integers(rows, size=drawn), rng.integers(columns, size=drawn)
            others.append(windows[some, :, *cells].reshape(drawn, d))
        mean = sums.sum(axis=0) / len(views)
        within = (products / len(views) - mean.T @ mean) / m
        background = sliding_window_view(whole / len(views), (rows, columns), (2, 3))
        background = background.mean(axis=(4, 5)).reshape(m, d)
        around = np.concatenate(others) - background.astype(np.float32)[owners.ravel()]
        covariance = (within + around.T @ around / len(around)) / 2
        return sums / counts[:, None, None], background, covariance
