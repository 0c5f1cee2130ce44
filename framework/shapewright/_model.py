"""The estimator: options in, a FittedModel held, and a few verbs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np
from numpy.typing import ArrayLike

from . import _saving
from ._arrays import Array
from ._correspondence import Correspondence
from ._covariates import covariates_for
from ._errors import InputError, ShapewrightError, StrategyError, suggestion
from ._fitted import FittedModel
from ._method import ROLES, Method
from ._output import PathLike
from ._sampling import draw_scores
from ._shape_set import as_shape_set
from ._space import check_mode_count
from ._statistics.inspection import Inspection, score_frame, sizes_of
from ._statistics.posterior import Posterior, posterior_given
from ._statistics.regression import Regression

if TYPE_CHECKING:
    import pandas as pd


class NotFittedError(ShapewrightError, AttributeError):
    """The model was used before `fit`."""


@attrs.define(slots=False, eq=False, repr=False)
class ShapeModel:
    """A statistical shape model, as a scikit-learn transformer.

    method: a registered name or a Method; by default the best for the kind of shapes.
    representation, inner_product, cost, reconstructor, optimiser: each a name, an instance or a
        dictionary of options, in place of the method's own.
    n_modes: a count, or a share of the variance to explain; by default the cost decides.
    mirror: whether a shape that is evidently the mirror image of the rest is reflected.
    """

    method: str | Method | None = None
    representation: Any = attrs.field(default=None, kw_only=True)
    inner_product: Any = attrs.field(default=None, kw_only=True)
    cost: Any = attrs.field(default=None, kw_only=True)
    reconstructor: Any = attrs.field(default=None, kw_only=True)
    optimiser: Any = attrs.field(default=None, kw_only=True)
    n_modes: float | None = attrs.field(default=None, kw_only=True)
    mirror: bool = attrs.field(default=True, kw_only=True)

    def method_for(self, kind: str) -> Method:
        """Return the strategies that `fit` would use on this kind of set, or refuse them."""
        check_mode_count(self.n_modes)
        return Method.choose(kind, self.method, **{role: getattr(self, role) for role in ROLES})

    def fit(self, shapes: Any, y: object = None) -> Self:
        """Learn from a ShapeSet, or from an (n, p, d) array of landmarks."""
        shapes = as_shape_set(shapes)
        method = self.method_for(shapes.kind)
        self._fitted = FittedModel.learn(shapes, method, self.n_modes, self.mirror)
        return self

    def match(self, shapes: Any) -> Correspondence:
        """Find the model's points on other shapes, whatever their pose, start or direction."""
        return self.fitted_.match(as_shape_set(shapes, self.fitted_.kind))

    def transform(self, shapes: Any) -> Array:
        """Return the scores (n, n_modes) of any shapes of the model's kind."""
        return self.fitted_.space.scores(self.match(shapes).same_handed)

    def fit_transform(self, shapes: Any, y: object = None) -> Array:
        return np.array(self.fit(shapes).scores_)

    def inverse_transform(self, scores: ArrayLike) -> Array:
        """Return the points (n, p, d) for scores (n, n_modes or fewer), posed on the mean."""
        scores = np.atleast_2d(np.asarray(scores, float))
        if scores.ndim != 2 or scores.shape[1] > self.n_modes_ or not np.isfinite(scores).all():
            raise InputError(
                f"Scores must be finite, with a row for each shape and at most {self.n_modes_} "
                f"columns. These have array shape {scores.shape}."
            )
        return self.fitted_.space.points(scores)

    def sample(self, n: int = 1, seed: int | None = None, *, mixture: bool = False) -> Array:
        """Return n new shapes (n, p, d), with scores drawn from the model's Gaussian.

        With `mixture`, they come from a mixture fitted to the training scores, which keeps shapes
        plausible where the modes depend on each other, as when a part rotates.
        """
        if not isinstance(n, int | np.integer) or n < 1:
            raise InputError(f"Ask for at least one shape, as a whole number, not {n!r}.")
        return self.inverse_transform(draw_scores(self.fitted_, n, seed, mixture))

    def scores(self, shapes: Any = None) -> "pd.DataFrame":
        """Return the scores of any shapes, or of the training shapes, indexed by ID."""
        if shapes is None:
            return score_frame(self.ids_, self.scores_)
        shapes = as_shape_set(shapes, self.fitted_.kind)
        return score_frame(shapes.ids, self.transform(shapes))

    def inspect(self, shapes: Any = None) -> Inspection:
        """Say how ordinary each new shape is, and where it departs.

        With no shapes, judge each training shape by a model of the others.
        """
        if shapes is None:
            return self.fitted_.inspector.training
        shapes = as_shape_set(shapes, self.fitted_.kind)
        found = self.match(shapes)
        return self.fitted_.inspector.inspect(found, shapes.ids, sizes_of(found, shapes.unscaled))

    def nearest_plausible(self, shapes: Any, level: float = 0.95) -> Array:
        """Return the model's nearest shapes (n, p, d), in the given shapes' own coordinates, that
        lie no further from the mean than the share `level` of ordinary shapes do.
        """
        return self.fitted_.inspector.nearest_plausible(self.match(shapes), level)

    def posterior(
        self, points: ArrayLike | Mapping[int, ArrayLike], noise: float | None = None
    ) -> Posterior:
        """Return the likeliest shape, and what stays uncertain, given some points in any pose.

        points: (p, d) with NaN where unknown, or {index: (x, y), ...}.
        noise: the standard deviation of a given coordinate, in its own unit; by default, twice
            the model's error on shapes left out.
        """
        return posterior_given(self.fitted_, points, noise)

    def regress(
        self,
        formula: str,
        covariates: Any = None,
        permutations: int = 999,
        seed: int | None = 0,
        *,
        standardise: bool = False,
    ) -> Regression:
        """Fit and test a linear model of the training shapes, such as "log(size) + sex * site".

        covariates: a file or a DataFrame, joined by ID, or a dictionary of columns in the shapes'
            order. They add to those of the training set, which a saved model does not keep.
        standardise: test the leading modes with equal weight, as a MANOVA does.
        A formula can run any Python, so do not take one from a stranger.
        """
        columns = covariates_for(self.fitted_, covariates)
        return Regression.of(self.fitted_, formula, columns, permutations, seed, standardise)

    def report(self, path: PathLike, covariates: Any = None) -> None:
        """Write a web page about the model, as one file that opens offline."""
        from ._report import write_report

        write_report(self, path, covariates_for(self.fitted_, covariates))

    def save(self, path: PathLike) -> None:
        """Write the model as arrays and a JSON header. An earlier file is replaced whole."""
        _saving.save(self, path)

    @property
    def fitted_(self) -> FittedModel:
        """All that has been learnt, as one immutable value."""
        if not self.__sklearn_is_fitted__():
            raise NotFittedError("This ShapeModel has learnt nothing yet. Call fit first.")
        return self._fitted

    @property
    def mean_(self) -> Array:
        """(p, d): the mean shape, centred."""
        return self.fitted_.space.mean_shape

    @property
    def eigenvalues_(self) -> Array:
        """The variance of every mode, kept or not."""
        return self.fitted_.space.eigenvalues

    @property
    def explained_variance_ratio_(self) -> Array:
        return np.asarray(self.eigenvalues_ / (self.eigenvalues_.sum() or 1))

    @property
    def n_modes_(self) -> int:
        return len(self.fitted_.space.modes)

    @property
    def ids_(self) -> tuple[str, ...]:
        return self.fitted_.ids

    @property
    def scores_(self) -> Array:
        """(n, n_modes): the scores of the training shapes."""
        return self.fitted_.scores

    @property
    def sizes_(self) -> Array:
        """(n,): the RMS radius of each training shape, NaN where it has no scale."""
        return sizes_of(self.fitted_.correspondence, self.fitted_.unscaled)

    @property
    def correspondence_(self) -> Array:
        """(n, p, d): the corresponding points, in each input's own coordinates."""
        return self.fitted_.correspondence.points

    @property
    def mirrored_(self) -> Array:
        """(n,): true for a training shape that is modelled as its mirror image."""
        return self.fitted_.correspondence.mirrored

    @property
    def mismatch_(self) -> Array | None:
        """(n,): how badly each outline matches a model of the others; 1 is typical."""
        return self.fitted_.correspondence.mismatch

    @property
    def converged_(self) -> bool:
        return self.fitted_.correspondence.converged

    def __repr__(self) -> str:
        fields = attrs.fields_dict(type(self))
        given = [f"{k}={v!r}" for k, v in self.get_params().items() if v is not fields[k].default]
        text = f"{type(self).__name__}({', '.join(given)})"
        if not self.__sklearn_is_fitted__():
            return text
        share = self.explained_variance_ratio_[: self.n_modes_].sum()
        return (
            f"<{text}: {self.fitted_.method.name} of {len(self.ids_)} shapes, "
            f"{len(self.mean_)} points, {self.n_modes_} modes explaining {share:.1%}>"
        )

    def _repr_html_(self) -> str | None:
        from ._report.notebook import model_html

        return model_html(self) if self.__sklearn_is_fitted__() else None

    # What scikit-learn asks of an estimator.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    def set_params(self, **params: Any) -> Self:
        """Set options. A key such as `cost__cutoff` sets an option of a strategy."""
        for key in sorted(params):
            name, _, inner = key.partition("__")
            known = ROLES if inner else self.get_params()
            if name not in known:
                raise StrategyError(f"There is no option {key!r}. {suggestion(name, known)}")
            value, current = params[key], getattr(self, name)
            if inner and (current is None or isinstance(current, dict)):
                value = {**(current or {}), inner: value}
            elif inner:
                value = ROLES[name].resolve(current).configured(**{inner: value})
            setattr(self, name, value)
        return self

    def score(self, shapes: Any, y: object = None) -> float:
        """Return minus the mean distance from shapes to their reconstructions: higher is better."""
        from .evaluation import reconstruction_error

        return -reconstruction_error(self, shapes)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array([f"PC{k + 1}" for k in range(self.n_modes_)], dtype=object)

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            transformer_tags=TransformerTags(),
            input_tags=InputTags(two_d_array=False, three_d_array=True, allow_nan=True),
        )
