"""Every leave-one-out PCA from the one PCA of the whole set.

Without a shape whose scores are z, the scatter matrix is diag(λ) − ρ z zᵀ, with ρ = n / (n − 1).
Its eigenvalues μ lie one between each pair of the λ and solve ρ Σ z² / (λ − μ) = 1. The eigenvector
is v = z / (λ − μ), and the shape's residual ρ z projects onto it as v / |v|².
"""

import numpy as np

from .._arrays import Array
from ..runtime import kernel

APART = 1e-13  # tied eigenvalues are parted by this share, which leaves room for a root
FAINT = 1e-12  # of the largest eigenvalue: a mode below it has gone with the shape left out


def left_out_scores(scores: Array, variances: Array, n: int, count: int) -> Array:
    """Return (m, count + 1, r): where the model of the other shapes puts each shape with 0 to
    `count` modes, as scores of the whole set's model. `scores` (m, r) cover all its modes.
    """
    m, r = scores.shape
    steps = np.zeros((m, count + 1, r))
    steps[:, 0] = -scores / (n - 1)
    if r:
        unit = np.sqrt(variances[0] * (n - 1))
        poles = variances / variances[0] * (1 - APART * np.arange(r))
        z = scores / unit
        z[np.abs(z) < APART] = APART  # an exact zero would put a root on its pole
        _add_projections(z, np.append(poles, 0.0), n / (n - 1), unit, np.empty(r), steps)
    return np.cumsum(steps, axis=1, out=steps)


@kernel
def _add_projections(
    scores: Array, poles: Array, rho: float, unit: float, gaps: Array, steps: Array
) -> None:
    """Each root is found as an offset from the nearer pole, which keeps λ − μ accurate, by Newton's
    method on the equation times that offset, inside a shrinking bracket.
    """
    r = len(gaps)
    for s in range(len(scores)):
        z = scores[s]
        for k in range(min(steps.shape[1] - 1, r)):
            half, total = (poles[k] - poles[k + 1]) / 2, 0.0
            for j in range(r):
                total += z[j] * z[j] / (poles[j] - poles[k] + half)
            near, far = (k, -half) if rho * total < 1 else (k + 1, half)
            if near == r:  # zero is no pole
                near, far = k, -2 * half
            for j in range(r):
                gaps[j] = poles[j] - poles[near]
            gaps[near] = np.inf
            inner = offset = 0.0
            for _ in range(200):
                total = slope = 0.0
                for j in range(r):
                    term = z[j] / (gaps[j] - offset)
                    total += z[j] * term
                    slope += term * term
                value = offset * (1 - rho * total) + rho * z[near] * z[near]
                inner, far = (offset, far) if value > 0 else (inner, offset)
                step = -value / (1 - rho * total - offset * rho * slope)
                if abs(step) <= 1e-9 * abs(offset):
                    offset += step
                    break
                offset += step
                if not (offset - inner) * (far - offset) > 0:
                    offset = (inner + far) / 2
            if poles[near] + offset < FAINT:
                continue
            gaps[near], vector, total = 0, steps[s, k + 1], 0.0
            for j in range(r):
                vector[j] = z[j] / (gaps[j] - offset)
                total += vector[j] * vector[j]
            for j in range(r):
                vector[j] *= unit / total
