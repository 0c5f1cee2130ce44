"""The estimator: options in, images and shapes learnt from, and `locate`."""

import os
from collections.abc import Mapping
from numbers import Real
from pathlib import Path
from typing import Any, Self

import attrs
import numpy as np

from .._archive import damaged
from .._arrays import Array
from .._errors import InputError, ShapewrightError, StrategyError, listing
from .._model import ShapeModel
from .._output import PathLike
from .._saving import load
from .._shape import Shape, as_points
from .._shape_set import ShapeSet, as_shape_set
from ..runtime import one_blas_thread
from . import training
from .appearance import Appearance
from .files import paired, read_image
from .finder import Finder
from .location import Location
from .prior import Prior
from .pyramid import checked_image

DEFAULTS = {"flexibility": 1.0, "limit": 4.0}


@attrs.define(slots=False, eq=False)
class ImageSearch:
    """Finds a model's shape in images.

    model: a ShapeModel. If it is not fitted yet, `fit` fits a copy. If it is, it stays as it is,
        and `locate` works at once: with what the model has learnt from images, or else by edges.
    appearance: an Appearance, its name or a dictionary of options. By default "filters" where
        there are training images, and "edges" where there are none.
    flexibility: how far points may depart smoothly from the model's shapes. The default is 1, and
        at 0 every result is a shape of the model.
    limit: the largest score, in standard deviations of its mode. The default is 4.
    """

    model: ShapeModel = attrs.field(factory=ShapeModel)
    appearance: Any = attrs.field(default=None, kw_only=True)
    flexibility: float | None = attrs.field(default=None, kw_only=True)
    limit: float | None = attrs.field(default=None, kw_only=True)

    @one_blas_thread()
    def fit(self, images: Any, shapes: Any) -> Self:
        """Learn from shapes in pixel coordinates, and the images that they were drawn on.

        images: an array or a file for each shape, a dictionary of those by ID, or a folder of
            files that are named as the shapes are. Grey or colour, of any depth.
        shapes: a ShapeSet, or landmarks (n, p, 2). If their y is "up", as in a TPS file, it is
            counted from the bottom row; otherwise it is the row.
        """
        appearance, options = Appearance.resolve(self.appearance or "filters"), self._options({})
        known = self.model.__sklearn_is_fitted__()
        shapes = as_shape_set(shapes, self.model.fitted_.kind if known else "landmarks")
        shapes, source = shapes.replace(y=shapes.y or "down"), _source(images, shapes)
        heights = training.check_shapes(shapes, source)
        fitted = (self.model if known else attrs.evolve(self.model).fit(shapes)).fitted_
        found = fitted.match(shapes) if known else fitted.correspondence
        points = np.array(found.points)
        if shapes.y == "up":
            points[..., 1] = heights[:, None] - 1 - points[..., 1]
        prior = Prior.of(fitted, options["flexibility"])
        header, arrays = training.train(prior, appearance, fitted.y, source, points)
        self._learnt = attrs.evolve(self.model)
        self._learnt._fitted = attrs.evolve(fitted, search=header | options, search_arrays=arrays)
        return self

    @one_blas_thread()
    def locate(self, image: Any, start: Any = None, *, size: Any = None) -> Location:
        """Find the shape in an array or a file.

        start: roughly where it is: the model's points (p, 2), an earlier Location, or for a model
            of outlines any outline. With none, every position, size and rotation is searched.
        size: with no start, the RMS radius to look for in pixels, or the least and the greatest.
        """
        finder, (pixels, _) = self._finder(), _pixels(image, "The image")
        if start is not None:
            return finder.near(pixels, self._start(start))
        return finder.anywhere(pixels, None if size is None else _size_range(size))

    @property
    def model_(self) -> ShapeModel:
        """The fitted model, which carries what was learnt from images and saves it too."""
        model: ShapeModel = vars(self).get("_learnt", self.model)
        if not model.__sklearn_is_fitted__():
            raise ShapewrightError("This ImageSearch has no model. Call fit, or give a fitted one.")
        return model

    def save(self, path: PathLike) -> None:
        """Write the model with what it learnt from images. `sw.load` opens it as a ShapeModel."""
        self.model_.save(path)

    @classmethod
    def load(cls, path: PathLike, **options: Any) -> Self:
        """Return the search of a saved model: ImageSearch(sw.load(path), **options)."""
        return cls(load(path), **options)

    def _options(self, learnt: Mapping[str, Any]) -> dict[str, float]:
        chosen = {}
        for name, default in DEFAULTS.items():
            value = learnt.get(name, default) if (given := getattr(self, name)) is None else given
            if not (isinstance(value, Real) and 0 <= float(value) <= 100):
                raise StrategyError(f"{name} must be a number from 0 to 100, not {value!r}.")
            chosen[name] = float(value)
        return chosen

    def _finder(self) -> Finder:
        """Return the Finder for the present model and options, made once."""
        key = (self.model_.fitted_, self.appearance, self.flexibility, self.limit)
        made: tuple[Any, Finder] | None = vars(self).get("_made")
        if made is None or made[0] != key:
            try:
                self._made = made = key, self._new_finder()
            except ShapewrightError:
                raise
            except (LookupError, TypeError, ValueError) as error:
                raise damaged("The model's file", f"{type(error).__name__}: {error}") from None
        return made[1]

    def _new_finder(self) -> Finder:
        fitted = self.model_.fitted_
        if fitted.space.mean_shape.shape[1] != 2:
            raise InputError("Only a model of 2-D shapes can be found in images.")
        learnt, arrays = fitted.search, fitted.search_arrays
        options, trained = self._options(learnt), None
        prior = Prior.of(fitted, options["flexibility"])
        appearance = Appearance.resolve(self.appearance or learnt.get("appearance", "edges"))
        if learnt and appearance == Appearance.resolve(learnt["appearance"]):
            trained = training.restored(prior, appearance, learnt, arrays)
        elif "images" in appearance.requires:
            raise StrategyError(
                f"The appearance {appearance.label!r} has not been learnt with this model and "
                "these options. Fit the search to images, or use the appearance 'edges'."
            )
        # Until a model has seen an image, nothing says which hand its shapes have in one.
        sizes, hands = learnt.get("sizes"), learnt.get("hands", [False, True])
        return Finder(fitted, prior, appearance, trained, sizes, hands, **options)

    def _start(self, start: Any) -> Array:
        model = self.model_
        given = start.points if isinstance(start, Location | Shape) else start
        points, count = as_points(given, "start"), len(model.mean_)
        if points.shape[1] != 2 or not np.all(np.abs(points) < 1e9):
            raise InputError("Every point of the start needs a finite x and y, in pixels.")
        outline = isinstance(start, Shape) or len(points) != count
        if outline and model.fitted_.kind != "landmarks":
            shapes = as_shape_set(
                start if isinstance(start, Shape) else [points], model.fitted_.kind
            )
            return np.asarray(model.match(shapes.replace(y="down")).points[0])
        if len(points) != count:
            raise InputError(f"The start has {len(points)} points, but the model has {count}.")
        return np.ascontiguousarray(points)


def _pixels(image: Any, name: str) -> tuple[Array, str]:
    if isinstance(image, str | os.PathLike):
        return read_image(Path(image)), str(image)
    return checked_image(image, name), name


def _source(images: Any, shapes: ShapeSet) -> training.Images:
    if isinstance(images, str | os.PathLike):
        images = paired(shapes.ids, Path(images))
    elif isinstance(images, Mapping):
        if missing := [name for name in shapes.ids if name not in images]:
            raise InputError(f"There is no image for shape {listing(missing, 20)}.")
        images = [images[name] for name in shapes.ids]
    items = [] if images is None else list(images)
    if len(items) != len(shapes):
        raise InputError(
            f"There are {len(items)} images for {len(shapes)} shapes. Give one for each. To follow "
            "edges with no training images, give ImageSearch a fitted model."
        )
    return lambda i: _pixels(items[i], f"The image of shape {shapes.ids[i]!r}")


def _size_range(size: Any) -> tuple[float, float]:
    sizes = np.ravel(size)
    numbers = sizes.dtype.kind in "fiu" and len(sizes) in (1, 2)
    if not (numbers and training.SMALLEST <= sizes[0] <= sizes[-1] < 1e6):
        raise InputError(
            f"The size must be an RMS radius of {training.SMALLEST:g} pixels or more, or the least "
            f"and the greatest; not {size!r}."
        )
    return float(sizes[0]), float(sizes[-1])
