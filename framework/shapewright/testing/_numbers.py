"""The laws of the strategies that know nothing of points."""

from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from .._arrays import Array
from .._interfaces.cost import Cost
from .._interfaces.inner_product import InnerProduct
from .._interfaces.optimiser import Optimiser
from ._laws import SLOPE, Laws

FOUND = 1e-2  # how near the minimum an optimiser must stop


def check_inner_product(inner_product: Any, *, invariant: bool = False) -> None:
    """Check the weights, symmetry in the shapes and the gradient; if `invariant`, also that a
    warp common to all the outlines leaves the product alone.
    """
    chosen = InnerProduct.resolve(inner_product)
    laws = Laws(chosen)
    shares = laws.rng.dirichlet(np.full(9, 8), size=5)
    weights = laws.array(laws.call(chosen.weights, shares), (9,), "the result of `weights`")
    laws.require((weights >= 0).all(), "positivity: no weight is below zero")
    laws.close(weights.sum(), 1.0, "form: the weights sum to 1")
    law = "symmetry: the order of the shapes makes no difference"
    laws.close(chosen.weights(np.roll(shares, 2, axis=0)), weights, law)
    pull = laws.rng.normal(size=9)
    claimed = laws.call(chosen.pull_back, shares, pull)
    laws.gradient(
        lambda moved: chosen.weights(moved) @ pull, shares, claimed, "`pull_back`", fixed_sums=True
    )
    if invariant:

        def product(steps: Array) -> Any:
            warps = steps + np.array([[-0.2], [0.1], [0.25]]) * np.sin(np.pi * steps)
            return chosen.weights(np.diff(warps)) @ np.exp(steps[1:] + steps[:-1])

        steps = np.linspace(0, 1, 1001)
        law = "invariance: a common warp leaves the product alone"
        laws.close(product((steps + steps**3) / 2), product(steps), law, 1e-3)


def check_cost(cost: Any) -> None:
    """Check the derivative, that extra zeros change nothing, and the count of modes."""
    chosen = Cost.resolve(cost)
    laws = Laws(chosen)
    at_zero = laws.array(chosen.derivative(np.zeros(1)), (1,), "the derivative at zero")
    laws.require(at_zero[0] > 0, "positivity: the derivative at zero is above zero")
    for largest in 0.37, 3.1e-3, 4.3e-5, 2.9e-7:
        values = largest * 0.41 ** np.arange(6)
        padded = np.append(values, np.zeros(3))
        value = laws.array(laws.call(chosen.value, values), (), "the result of `value`")
        laws.close(chosen.value(padded), value, "zeros: extra zeros leave the value alone")
        slopes = laws.array(laws.call(chosen.derivative, values), (6,), "`derivative`")
        laws.close(chosen.derivative(padded)[:6], slopes, "zeros: they leave the derivative alone")
        steps = np.diag(values * SLOPE)
        rises = [chosen.value(values + step) - chosen.value(values - step) for step in steps]
        law = "gradients: `derivative` agrees with finite differences"
        laws.close(slopes * values, np.array(rises) / (2 * SLOPE), law, SLOPE)
        kept = laws.call(chosen.worth_keeping, values)
        whole = isinstance(kept, Integral) and 0 <= int(kept) <= len(values)
        laws.require(whole, "form: `worth_keeping` counts some of the modes", f"It gave {kept!r}.")
        laws.require(chosen.worth_keeping(padded) == kept, "zeros: they are never worth keeping")


def check_optimiser(optimiser: Any) -> None:
    """Check that it finds the bottom of a bowl, however deep, and reports truly what it found."""
    chosen = Optimiser.resolve(optimiser)
    laws = Laws(chosen)
    stretch = np.linalg.qr(laws.rng.normal(size=(4, 4)))[0] * [1, 1.5, 2, 3]
    bottoms, start = laws.rng.normal(size=(3, 4)), np.zeros(4)

    def bowls(x: Array, rows: Array) -> tuple[Array, Array]:
        gaps = (x - bottoms[rows]) @ stretch
        values = np.sqrt(1 + np.vecdot(gaps, gaps))
        return values, gaps @ stretch.T / values[..., None]

    def bowl(depth: float, x: Array) -> tuple[float, Array]:
        value, gradient = bowls(x, np.array(0))
        return depth * float(value), depth * gradient

    for depth, law in (
        (1.0, "descent: it finds the minimum of a smooth bowl"),
        (1e-6, "invariance: it finds the minimum when the values are tiny"),
        (1e6, "invariance: it finds the minimum when the values are huge"),
    ):
        found = laws.call(chosen.minimise, partial(bowl, depth), start)
        laws.close(found.x, bottoms[0], law, FOUND)
        laws.close(found.value, bowl(depth, found.x)[0], "honesty: `value` is the value at `x`")
    found = chosen.minimise(partial(bowl, 1.0), bottoms[0].copy())
    laws.close(found.value, 1.0, "descent: started at the minimum, it stays there")
    each = laws.call(chosen.minimise_each, bowls, np.zeros(bottoms.shape))
    law = "independence: `minimise_each` solves each problem, in order"
    laws.close([minimum.x for minimum in each], bottoms, law, FOUND)
