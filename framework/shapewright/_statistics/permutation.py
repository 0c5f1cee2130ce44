"""Randomisation of residuals (Freedman and Lane), with no refit.

Q is an orthonormal basis of the design, built term by term, E the residuals of the full model and
B = QᵀY. The model that keeps only some columns of Q has residuals R = E + Q₊B₊, with ₊ for the
rest. So a permutation P needs one large product, QᵀPE, which serves every term.
"""

from collections.abc import Callable

import numpy as np

from .._arrays import Array
from ..runtime import in_chunks

BLOCK = 2**17  # numbers in the permuted bases of one batch
LARGE = 200  # shapes; from here ties are too rare to matter, and single precision will do
TIE = 1e-9


def permuted(
    basis: Array,
    residuals: Array,
    statistic: Callable[[Array, Array], Array],
    permutations: int,
    seed: int | None,
) -> Array:
    """Return `statistic(QᵀPE, QᵀPQ)` for random P; its arguments are (m, q, f) and (m, q, q)."""
    n, q = basis.shape
    unit = np.abs(residuals).max(initial=0) or 1.0
    kind = np.float32 if n >= LARGE else np.float64
    right: Array = np.hstack([residuals / unit, basis], dtype=kind)
    rows: Array = basis.T.astype(kind)
    entropy = np.random.SeedSequence(seed).entropy

    def batch(which: slice) -> Array:
        rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=(which.start,)))
        orders = np.tile(np.arange(n), (which.stop - which.start, 1))
        shuffled = rows.take(rng.permuted(orders, axis=1, out=orders), axis=1)
        products = (shuffled.reshape(-1, n) @ right).reshape(q, len(orders), -1).swapaxes(0, 1)
        return statistic(products[..., :-q] * np.float64(unit), products[..., -q:].astype(float))

    size = max(BLOCK // (n * q), -(-64 // q))
    return np.concatenate(in_chunks(batch, permutations, size, "Permutations"))


def p_values(observed: Array, random: Array) -> Array:
    """Count the observed arrangement as one of the permutations, so that p is never zero."""
    count = np.sum(random >= observed * (1 - TIE), axis=0)
    return np.where(np.isnan(observed), np.nan, (1 + count) / (1 + len(random)))


def holm(p: Array) -> Array:
    """Adjust p-values for there being several."""
    order = np.argsort(p)
    rising = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.asarray(rising.clip(max=1)[np.argsort(order)])
