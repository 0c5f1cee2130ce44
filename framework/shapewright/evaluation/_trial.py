"""One method on one set, under one convention for size: what every measure starts from."""

from collections.abc import Callable
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import attrs
import numpy as np

from .._arrays import Array
from .._errors import InputError, StrategyError, listing
from .._fitted import FittedModel
from .._method import Method
from .._model import ShapeModel
from .._shape_set import ShapeSet, as_shape_set
from .._space import ShapeSpace
from ..runtime import in_chunks
from ._rulers import Ruler, ruler_for, true_sizes

EVERY_MODE = 1.0  # as a share of the variance
BLOCK = 65_536  # coordinates that are measured at a time


@attrs.frozen(eq=False, slots=False)
class Trial:
    """`shapes` are those given, divided by `units` (n,)."""

    method: Method
    mirror: bool
    shapes: ShapeSet
    units: Array
    keep_size: bool

    @classmethod
    def of(cls, model: "ShapeModel | Method | str", shapes: Any, keep_size: bool) -> Self:
        shapes = as_shape_set(shapes)
        if len(shapes) < 3:
            raise InputError(f"Evaluation needs three shapes or more, not {len(shapes)}.")
        model = model if isinstance(model, ShapeModel) else ShapeModel(model)
        method = model.method_for(shapes.kind)
        points = method.representation.of_points
        if "keep_size" in points.options:
            method = method.replaced(representation=points.configured(keep_size=keep_size))
        removes_size, units = "scale" in method.representation.ignores, np.ones(len(shapes))
        if keep_size and removes_size:
            raise StrategyError(
                f"The representation {points.label!r} always removes size. Leave keep_size off."
            )
        if not removes_size:
            with np.errstate(invalid="ignore"):
                units = np.nan_to_num(true_sizes(shapes))
            if not units.all():
                names = listing(np.array(shapes.ids)[units == 0])
                raise InputError(f"All the points of shape {names} are the same. Remove it.")
            units = np.full(len(shapes), units.mean()) if keep_size else units
            shapes = shapes.replace(
                points=shapes.points / units.repeat(np.diff(shapes.offsets))[:, None],
                anchors=None if shapes.anchors is None else shapes.anchors / units[:, None, None],
                unscaled=shapes.unscaled if keep_size else None,
            )
        return cls(method, model.mirror, shapes, units, keep_size)

    def learn(self, shapes: ShapeSet) -> FittedModel:
        """Fit to some of the shapes. If a master is not among them, the first stands in."""
        method = self.method
        master = method.representation.options.get("master")
        if master in self.shapes.ids and master not in shapes.ids:
            method = method.replaced(representation={"master": shapes.ids[0]})
        return FittedModel.learn(shapes, method, EVERY_MODE, self.mirror)

    @cached_property
    def fitted(self) -> FittedModel:
        return self.learn(self.shapes)

    @cached_property
    def ruler(self) -> Ruler:
        return ruler_for(self.shapes, self.fitted.correspondence, self.keep_size)


def distances(
    space: ShapeSpace, ruler: Ruler, rows: Array, scores: Callable[[slice], Array], each: int
) -> Array:
    """Return (m, each): the distances to the shapes `rows` (m,) from the model's shapes.

    `scores(i)` gives the scores (len(rows[i]), each, k) of those that are measured to rows[i].
    """

    def measure(i: slice) -> Array:
        block = scores(i)
        points = space.points(block.reshape(len(block) * each, block.shape[2]))
        return ruler(points, rows[i].repeat(each)[:, None]).reshape(-1, each)

    size = max(BLOCK // (each * space.template.size), 1)
    return np.concatenate(in_chunks(measure, len(rows), size))


def truncations(scores: Array, count: int) -> Array:
    """Return (n, count + 1, k): scores (n, k or more) with only their first 0 to `count` kept."""
    scores = scores[:, :count]
    return np.asarray(scores[:, None] * np.tri(count + 1, scores.shape[1], -1))


def check_count(name: str, value: Any, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
