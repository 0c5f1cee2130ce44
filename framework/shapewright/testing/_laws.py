"""The few ways in which a law is checked."""

import json
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from .._arrays import Array
from .._differences import STEP
from .._interfaces.strategy import Strategy

EXACT = 1e-7  # of the largest value expected
SLOPE = 1e-4  # likewise, for a derivative
DIRECTIONS = 6


@attrs.frozen
class Laws:
    """Holds one strategy to its laws. A law is worded as what must be so."""

    strategy: Strategy
    rng: np.random.Generator = attrs.field(factory=lambda: np.random.default_rng(0))

    def __attrs_post_init__(self) -> None:
        try:
            json.dumps(self.strategy.describe())
        except TypeError as error:
            law = "saving: options are numbers, text, flags, strategies or tuples of these"
            self.require(False, law, str(error))

    def require(self, holds: Any, law: str, detail: str = "") -> None:
        if not holds:
            who = f"The {self.strategy.role} {self.strategy.label!r}"
            raise AssertionError(f"{who} breaks the law of {law}. {detail}".strip())

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        copies = [np.array(a) if isinstance(a, np.ndarray) else a for a in arguments]
        result = method(*copies)
        for given, copy in zip(arguments, copies, strict=True):
            unchanged = given is copy or np.array_equal(given, copy)
            self.require(unchanged, f"purity: `{method.__name__}` leaves its arguments unchanged")
        return result

    def array(self, values: Any, shape: tuple[int, ...], what: str) -> Array:
        law = f"form: {what} is finite, with array shape {shape}"
        self.require(np.shape(values) == shape, law, f"It has {np.shape(values)}.")
        self.require(np.isfinite(values).all(), law, "It is not finite.")
        return np.asarray(values)

    def close(self, found: Any, expected: Any, law: str, tolerance: float = EXACT) -> None:
        shapes = f"The array shapes are {np.shape(found)} and {np.shape(expected)}."
        self.require(np.shape(found) == np.shape(expected), law, shapes)
        gap, size = np.abs(np.subtract(found, expected)).max(), np.abs(expected).max()
        detail = f"It is off by {gap:.3g}, in values of up to {size:.3g}."
        self.require(gap <= tolerance * size + 1e-12, law, detail)

    def independent(self, function: Callable[[Array], Any], rows: Array, tolerance: float) -> None:
        law = "independence: the result for a shape is the same whatever others come with it"
        self.close(function(rows[:0:-2].copy()), function(rows.copy())[:0:-2], law, tolerance)

    def gradient(
        self,
        function: Callable[[Array], Any],
        x: Array,
        claimed: Any,
        what: str,
        *,
        fixed_sums: bool = False,
    ) -> None:
        """Compare with central differences in random directions, which may keep each row's sum."""
        claimed = self.array(claimed, x.shape, what)
        moves = self.rng.normal(size=(DIRECTIONS, *x.shape)) * x.std()
        moves -= fixed_sums * moves.mean(axis=-1, keepdims=True)
        rises = [function(x + STEP * move) - function(x - STEP * move) for move in moves]
        slopes = np.array(rises) / (2 * STEP)
        found = moves.reshape(DIRECTIONS, -1) @ claimed.ravel()
        rounding = 1e-8 * abs(function(x.copy()))
        if not np.abs(found - slopes).max() <= rounding:
            self.close(found, slopes, f"gradients: {what} agrees with finite differences", SLOPE)
