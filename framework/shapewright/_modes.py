"""Principal components under feature weights, through the smaller of the two matrices."""

from collections.abc import Callable

import attrs
import numpy as np

from ._arrays import Array
from ._errors import InputError
from ._procrustes import CHUNK
from .runtime import in_chunks

ROUNDING = 1e-13  # an eigenvalue is zero below this share of the largest,
STILL = 1e-13  # and a standard deviation is zero below this share of the features' own size
MOST_NUMBERS = 2**29  # in the matrix to decompose or its features: 4 GB


@attrs.frozen(eq=False)
class Components:
    """The result of a weighted PCA. `modes(k)` gives the first k, (k, f), with Σ w φ² = 1."""

    mean: Array
    spread: Array
    weights: Array
    eigenvalues: Array
    modes: Callable[[int], Array]


def principal_components(
    encode: Callable[[Array], Array], points: Array, weights: Array | float
) -> Components:
    """Decompose the covariance of `encode(points)`, which is called on a few shapes at a time."""
    n, origin = len(points), encode(points[:1])[0]
    f = len(origin)
    weights = np.array(np.broadcast_to(weights, f))
    root, size = np.sqrt(weights), max(4 * CHUNK // f, 1)
    if min(n, f) * f > MOST_NUMBERS:
        raise InputError(
            f"{n:,} shapes of {f:,} features are past the limit of {MOST_NUMBERS:,} numbers. "
            "Use fewer points or fewer shapes."
        )
    if n > f:

        def sums(rows: slice) -> tuple[Array, Array]:
            first, second = np.zeros(f), np.zeros((f, f))
            for block in np.array_split(points[rows], -(-(rows.stop - rows.start) // max(size, f))):
                moved = encode(block) - origin  # near the mean, so that little cancels below
                first += np.ones(len(moved)) @ moved
                second += moved.T @ moved
            return first, second

        firsts, seconds = zip(*in_chunks(sums, n, max(size, 4 * f, n // 16)), strict=True)
        shift = sum(firsts) / n
        covariance = (sum(seconds) - n * np.outer(shift, shift)) / (n - 1)
        mean, variances = origin + shift, covariance.diagonal().clip(0)
        matrix, features = covariance * root * root[:, None], None
    else:
        features = np.empty((n, f))
        in_chunks(lambda rows: np.copyto(features[rows], encode(points[rows])), n, size)
        mean = features.mean(axis=0)
        features -= mean
        variances = np.einsum("nf,nf->f", features, features) / (n - 1)
        features *= root
        matrix = features @ features.T / (n - 1)
    values, vectors = np.linalg.eigh(matrix)
    values, vectors = values[::-1][: n - 1].copy(), vectors.T[::-1]
    values[values < max(ROUNDING * values[0], STILL**2 * (weights @ mean**2))] = 0

    def modes(count: int) -> Array:
        rows = vectors[:count]
        if features is not None:
            rows = rows @ features / np.sqrt((n - 1) * values[:count, None])
        # A ramp decides the sign. The largest entry would not do: symmetric shapes tie for it.
        signs = np.copysign(1, rows @ np.sqrt(np.arange(1, f + 1)))
        return np.asarray(rows * signs[:, None] / np.where(root > 0, root, 1))

    return Components(mean, np.sqrt(variances), weights, values, modes)
