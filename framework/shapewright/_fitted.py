"""Everything that a ShapeModel has learnt, as one immutable value."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np

from . import geometry
from ._arrays import Array, State, read_only
from ._correspondence import Correspondence
from ._errors import InputError, listing
from ._method import Method
from ._shape_set import ShapeSet
from ._space import ShapeSpace
from ._statistics.inspection import Inspector
from ._statistics.left_out import Detail
from ._statistics.missing import completed, learn_examples, teachers
from ._statistics.posterior import present
from .runtime import one_blas_thread, progress

SPECK = 1e-12  # a shape has no extent if its radius is below this share of its coordinates
EXAMPLES = "examples"  # in the state: the shapes that missing landmarks were estimated from


@attrs.frozen(eq=False, slots=False)
class FittedModel:
    """The method, the training set's correspondence, and the shape space learnt from it.

    kind, y, links, ids, unscaled and covariates are the training set's. Covariates are not saved.
    search, search_arrays: what an ImageSearch learnt with this model, if one did. They are kept as
        they are saved, so the model serves even where the search's plugin is absent.
    """

    method: Method
    correspondence: Correspondence
    space: ShapeSpace
    kind: str
    y: str
    ids: tuple[str, ...]
    links: tuple[tuple[int, int], ...]
    unscaled: Array | None
    covariates: Mapping[str, Array] = attrs.field(factory=dict, kw_only=True)
    search: dict[str, Any] = attrs.field(factory=dict, kw_only=True)
    search_arrays: State = attrs.field(factory=dict, kw_only=True)

    @classmethod
    @one_blas_thread()
    def learn(cls, shapes: ShapeSet, method: Method, n_modes: float | None, mirror: bool) -> Self:
        if len(shapes) < 2:
            raise InputError(
                f"There is only the shape {shapes.ids[0]!r}. A model needs two or more."
            )
        _check_comparable(shapes, method)
        state: dict[str, Array] = {}

        def complete(points: Array) -> Array:
            state[EXAMPLES] = learn_examples(points, shapes.ids)
            return completed(points, shapes.ids, Detail.learn(state[EXAMPLES]))

        found = _without_gaps(
            shapes, lambda whole: method.representation.correspond(whole, method, mirror), complete
        )
        found = attrs.evolve(found, state={**found.state, **state}) if state else found
        _check_extent(found, shapes)
        progress("Finding the modes")
        space = ShapeSpace.learn(
            found.same_handed, found.weights, found.parts, method, n_modes, found.sizes
        )
        about = shapes.kind, shapes.y or "up", shapes.ids, shapes.links, shapes.unscaled
        return cls(method, found, space, *about, covariates=shapes.covariates)

    @cached_property
    def scores(self) -> Array:
        """(n, k): the scores of the training shapes."""
        return read_only(self.space.scores(self.correspondence.same_handed))

    @cached_property
    def inspector(self) -> Inspector:
        """What ordinary shapes are like, worked out from the training shapes on first use."""
        return Inspector.of(self)

    @cached_property
    def _detail(self) -> Detail:
        found = self.correspondence
        examples = found.state.get(EXAMPLES)
        return Detail.learn(teachers(found.same_handed) if examples is None else examples)

    @one_blas_thread()
    def match(self, shapes: ShapeSet) -> Correspondence:
        """Find the model's points on other shapes. `same_handed` of the result suits `space`."""
        if shapes.kind != self.kind:
            raise InputError(
                f"The model is of kind {self.kind!r}, but shape {shapes.ids[0]!r} is of kind "
                f"{shapes.kind!r}. Read the shapes as the model's kind."
            )
        _check_comparable(shapes, self.method)
        flipped = shapes.y not in (None, self.y)
        if flipped:
            anchors = None if shapes.anchors is None else geometry.upside_down(shapes.anchors)
            shapes = shapes.replace(points=geometry.upside_down(shapes.points), anchors=anchors)
        if shapes.corresponding:
            self.correspondence.check_landmarks(shapes)
        found = _without_gaps(
            shapes,
            lambda whole: self.method.representation.match(whole, self.correspondence),
            lambda points: completed(points, shapes.ids, self._detail),
        )
        _check_extent(found, shapes)
        if flipped:
            return attrs.evolve(found, points=geometry.upside_down(found.points), flipped=True)
        return found


def _without_gaps(
    shapes: ShapeSet, find: Callable[[ShapeSet], Correspondence], complete: Callable[[Array], Array]
) -> Correspondence:
    """Complete the shapes as soon as their points correspond: landmarks first, outlines last."""
    if shapes.complete:
        return find(shapes)
    if shapes.corresponding:
        given = shapes.to_array()
        found = find(shapes.replace(points=complete(given).reshape(shapes.points.shape)))
        return attrs.evolve(found, estimated=~present(given))
    found = find(shapes)
    return attrs.evolve(found, points=complete(found.points), estimated=~present(found.points))


def _check_comparable(shapes: ShapeSet, method: Method) -> None:
    if shapes.corresponding and shapes.counts[0].sum() < 3:
        raise InputError(f"Shape {shapes.ids[0]!r} has fewer than three points, and so no shape.")
    keeps_size = "scale" not in method.representation.ignores
    if keeps_size and shapes.unscaled is not None and shapes.unscaled.any():
        raise InputError(
            f"This method keeps size, but {listing(np.array(shapes.ids)[shapes.unscaled])} have no "
            "scale. Give them one, or set the representation's option keep_size to false."
        )


def _check_extent(found: Correspondence, shapes: ShapeSet) -> None:
    specks = found.sizes <= SPECK * np.abs(found.points[:, 0, 0])
    if specks.any():
        names = listing(shapes.ids[i] for i in np.flatnonzero(specks))
        raise InputError(f"All the points of shape {names} are the same. Correct or remove it.")
