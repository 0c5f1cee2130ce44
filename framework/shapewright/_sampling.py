"""Draws scores for new shapes, from the model's Gaussian or from a mixture of Gaussians."""

from typing import NamedTuple

import numpy as np

from ._arrays import Array
from ._fitted import FittedModel
from .runtime import one_blas_thread

MOST_MODES = 8  # in the mixture; later modes are drawn on their own
MOST_SHAPES = 2000  # that it is fitted to
MOST_COMPONENTS = 16
FOLDS = 5
BLURS = (1.0, 0.1, 0.01)  # scatter added to each component, in standardised scores
ROUNDS = 20  # of expectation-maximisation after each split
PATIENCE = 3  # splits in a row that predict no better


class Mixture(NamedTuple):
    """shares (…, c), means (…, c, k) and covariances (…, c, k, k)."""

    shares: Array
    means: Array
    covariances: Array


def draw_scores(fitted: FittedModel, n: int, seed: int | None, mixture: bool) -> Array:
    """Return n rows of scores (n, k)."""
    deviations, rng = fitted.space.deviations, np.random.default_rng(seed)
    draws = rng.standard_normal((n, len(deviations)))
    if mixture and len(deviations):
        shares, means, covariances = fit_mixture((fitted.scores / deviations)[:, :MOST_MODES])
        chosen = rng.choice(len(shares), n, p=shares)
        for component, root in enumerate(np.linalg.cholesky(covariances)):
            these = chosen == component, slice(MOST_MODES)
            draws[these] = means[component] + draws[these] @ root.T
    return draws * deviations


@one_blas_thread()
def fit_mixture(scores: Array) -> Mixture:
    """Fit scores (n, k) of unit variance, splitting the widest component again and again.

    The number of components and their blur are those that best predict scores held out. Every
    blur is fitted at once to every fold, and lastly to all the scores.
    """
    scores = np.random.default_rng(0).permutation(scores)[:MOST_SHAPES]
    n, folds = len(scores), min(FOLDS, len(scores))
    held_out = np.arange(n) % folds == np.arange(folds + 1)[:, None]
    blurs = np.reshape(BLURS, (-1, 1, 1, 1, 1))
    padded = np.insert(scores, 0, 1, axis=1)
    products = padded[:, :, None] * padded[:, None, :]
    claims = np.ones((len(BLURS), folds + 1, 1, n))
    tried: list[tuple[float, Mixture]] = []
    for count in range(1, min(MOST_COMPONENTS, max(n // 4, 1)) + 1):
        for _ in range(ROUNDS if count > 1 else 1):
            fits = _maximise(claims * ~held_out[:, None], products, blurs)
            claims, likelihoods = _expect(fits, products)
        merits = (likelihoods * held_out).sum(axis=(1, 2))
        tried.append((merits.max(), Mixture(*(part[merits.argmax(), -1] for part in fits))))
        best = int(np.argmax([merit for merit, _ in tried]))
        if len(tried) - best > PATIENCE:
            break
        claims = _split(claims, fits, scores)
    return tried[best][1]


def _maximise(claims: Array, products: Array, blurs: Array) -> Mixture:
    """`claims` (…, c, n) are on the scores x, and `products` are (1, x)(1, x)ᵀ."""
    moments = np.tensordot(claims + 1e-12, products, 1)
    counts = moments[..., :1, :1]
    means = moments[..., :1, 1:] / counts
    scatter = moments[..., 1:, 1:] - counts * means.mT * means + blurs * np.eye(means.shape[-1])
    shares = counts[..., 0, 0] / counts[..., 0, 0].sum(axis=-1, keepdims=True)
    return Mixture(shares, means[..., 0, :], scatter / np.maximum(counts, 1))


def _expect(fits: Mixture, products: Array) -> tuple[Array, Array]:
    """Return each component's claims (…, c, n), and log-likelihoods (…, n) less a constant."""
    roots = np.linalg.cholesky(fits.covariances)
    whiten = np.linalg.inv(roots)
    whiten = np.concatenate([-whiten @ fits.means[..., None], whiten], axis=-1)
    heights = np.log(fits.shares) - np.log(np.linalg.diagonal(roots)).sum(axis=-1)
    logs = heights[..., None] - np.tensordot(whiten.mT @ whiten, products.T, 2) / 2
    top = logs.max(axis=-2, keepdims=True)
    claims = np.exp(logs - top)
    total = claims.sum(axis=-2, keepdims=True)
    return claims / total, (top + np.log(total))[..., 0, :]


def _split(claims: Array, fits: Mixture, scores: Array) -> Array:
    """Cut the component with the most scatter in two, across its longest axis."""
    values, vectors = np.linalg.eigh(fits.covariances)
    scatter = fits.shares * values[..., -1]
    widest = np.arange(scatter.shape[-1]) == scatter.argmax(axis=-1, keepdims=True)
    beyond = vectors[..., -1] @ scores.T > np.vecdot(vectors[..., -1], fits.means)[..., None]
    moved = claims * (widest[..., None] & beyond)
    return np.concatenate([claims - moved, moved.sum(axis=-2, keepdims=True)], axis=-2)
