"""Linear models of shape on covariates, with permutation tests."""

from collections.abc import Mapping
from itertools import combinations
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from .._arrays import Array
from .._errors import InputError, listing
from ..runtime import in_chunks, one_blas_thread
from .design import Design, orthonormal
from .inspection import sizes_of
from .permutation import holm, p_values, permuted

if TYPE_CHECKING:
    import pandas as pd

    from .._fitted import FittedModel

MOST_PERMUTATIONS = 1_000_000
MOST_GROUPS = 50  # to compare in pairs


@attrs.frozen(eq=False, repr=False)
class Regression:
    """A linear model of all of the shapes' features, not only of the modes that were kept.

    table: for each term in turn, df, ss, ms, r2, F, z and p. Sums of squares are sequential, and
        p is by randomising the residuals of the terms before, as in geomorph's `procD.lm`.
    standardised: how many modes the tests weigh equally, or 0 if they use the features as they are.
    """

    formula: str
    table: "pd.DataFrame"
    fitted: "FittedModel"
    design: Design
    permutations: int
    seed: int | None
    standardised: int
    _features: Array  # (n, f), less their mean, times the root of their weights
    _mean: Array
    _tested: Array  # (n, ...), rows with the inner products that the tests use

    @classmethod
    @one_blas_thread()
    def of(
        cls,
        fitted: "FittedModel",
        formula: str,
        covariates: Mapping[str, Array],
        permutations: int,
        seed: int | None,
        standardise: bool,
    ) -> Self:
        import pandas as pd

        if not 1 <= permutations <= MOST_PERMUTATIONS:
            raise InputError(
                f"Ask for 1 to {MOST_PERMUTATIONS:,} permutations, not {permutations}."
            )
        if not fitted.space.eigenvalues.any():
            raise InputError("The shapes are all the same, so there is nothing to explain.")
        sizes = sizes_of(fitted.correspondence, fitted.unscaled)
        table = pd.DataFrame({"size": sizes, **covariates}, index=fitted.ids)
        design, space = Design.of(formula, table), fitted.space
        points, rows = fitted.correspondence.same_handed, np.flatnonzero(design.used)
        features = np.empty((len(rows), len(space.mean)))
        in_chunks(lambda i: np.copyto(features[i], space.encode(points[rows[i]])), len(rows), 128)
        mean = features.mean(axis=0)
        features -= mean
        features *= np.sqrt(space.weights)
        # With nearly as many modes as shapes, all the shapes would be equally far apart.
        count = max(min(len(space.modes), len(rows) // 3), 1) if standardise else 0
        tested = _narrow(features)
        if count:
            tested = (
                np.linalg.svd(tested, full_matrices=False)[0][:, :count] * (len(rows) - 1) ** 0.5
            )
        anova = _anova(design, tested, permutations, seed)
        return cls(
            formula, anova, fitted, design, permutations, seed, count, features, mean, tested
        )

    @property
    def left_out(self) -> tuple[str, ...]:
        """The IDs of the shapes that lack a value which the formula needs."""
        return tuple(self.fitted.ids[i] for i in np.flatnonzero(~self.design.used))

    def predict(self, /, **values: Any) -> Array:
        """Return the shape (p, d) expected at these values, posed on the mean.

        It is averaged over the set's own values of any variable that is not given.
        """
        space = self.fitted.space
        root = np.sqrt(np.where(space.weights > 0, space.weights, 1))
        features = self._mean + self._influence(values) @ self._features / root
        return np.asarray(space.reconstruct(features[None])[0])

    @one_blas_thread()
    def pairwise(self, name: str) -> "pd.DataFrame":
        """Return the distance between the predicted shapes of each pair of groups, with its p.

        Residuals are those of the terms without this variable. `p_holm` allows for there being
        several pairs.
        """
        import pandas as pd

        design = self.design
        levels = design.levels(name)
        if levels is None or not 2 <= len(levels) <= MOST_GROUPS:
            known = listing(v for v in design.data.columns if design.levels(v)) or "none"
            raise InputError(
                f"{name!r} is not a variable of the formula with 2 to {MOST_GROUPS} groups. "
                f"Those with groups: {known}."
            )
        others = [j for columns, uses in design.terms.values() if name not in uses for j in columns]
        basis, features = orthonormal(design.matrix[:, others])[0], self._tested
        residuals = features - basis @ (basis.T @ features)
        means = np.array([self._influence({name: level}) for level in levels])
        first, second = np.array(list(combinations(range(len(levels)), 2))).T

        def distances(shapes: Array, _: object = None) -> Array:
            gram = shapes @ shapes.swapaxes(1, 2)
            squares = gram[:, first, first] + gram[:, second, second] - 2 * gram[:, first, second]
            return np.asarray(np.sqrt(squares.clip(0)))

        observed = distances((means @ features)[None])[0]
        p = p_values(
            observed, permuted(means.T, residuals, distances, self.permutations, self.seed)
        )
        pairs = [(levels[a], levels[b]) for a, b in zip(first, second, strict=True)]
        index = pd.MultiIndex.from_tuples(pairs, names=["first", "second"])
        return pd.DataFrame({"distance": observed, "p": p, "p_holm": holm(p)}, index)

    def _influence(self, values: dict[str, Any]) -> Array:
        """Return (n,): the weights of the centred shapes in the prediction at these values."""
        matrix = self.design.matrix
        centre, scale = matrix.mean(axis=0), np.where(np.ptp(matrix, axis=0), matrix.std(axis=0), 1)
        columns, wanted = (matrix - centre) / scale, (self.design.row(values) - centre) / scale
        weights = np.linalg.lstsq(columns.T, wanted, rcond=1e-10)[0]
        if not np.allclose(weights @ columns, wanted, atol=1e-6):
            raise InputError(
                f"The shape at {values} cannot be estimated: a combination of groups has no "
                "shapes, or two terms say the same. Give every variable a value, or drop a term."
            )
        return np.asarray(weights)

    def _shown(self) -> dict[str, Any]:
        return {"na_rep": "", "float_format": "{:.5g}".format, "index_names": False}

    def __repr__(self) -> str:
        modes = f"{self.standardised} modes standardised, " if self.standardised else ""
        return (
            f"{self.formula}: {len(self._features)} shapes, {modes}"
            f"{self.permutations} permutations\n"
            f"{self.table.to_string(**self._shown())}"
        )

    def _repr_html_(self) -> str:
        return str(self.table.to_html(**self._shown()))


def _narrow(features: Array) -> Array:
    """Return rows with the same inner products, in no more columns than rows."""
    if features.shape[1] <= 2 * len(features):
        return features
    values, vectors = np.linalg.eigh(features @ features.T)
    return np.asarray(vectors * np.sqrt(values.clip(0)))


def _anova(design: Design, features: Array, permutations: int, seed: int | None) -> "pd.DataFrame":
    import pandas as pd

    basis, sources = orthonormal(design.matrix)
    member = np.array([np.isin(sources, columns) for columns, _ in design.terms.values()])
    df, spare = member.sum(axis=1), len(features) - 1 - len(sources)
    if not df.all():
        raise InputError(
            f"The term {listing(np.array(list(design.terms))[df == 0])} has only one value, or "
            "says nothing that the terms before it do not. Drop it from the formula."
        )
    if spare < 1:
        raise InputError(
            f"The formula has as many parameters as there are shapes, {len(features)}, so nothing "
            "is left to test against. Use fewer terms or groups."
        )
    effects = basis.T @ features
    residuals = features - basis @ effects
    explained, unexplained = np.square(effects).sum(axis=1), np.vdot(residuals, residuals)
    total = explained.sum() + unexplained
    least = 1e-15 * total  # for a fit that is perfect

    def ratios(on_residuals: Array, on_basis: Array) -> Array:
        found = []
        for own in member:
            rest = own.argmax()
            squares = np.square(on_residuals + on_basis[..., rest:] @ effects[rest:]).sum(axis=2)
            left = unexplained + explained[rest:].sum() - squares.sum(axis=1)
            found.append(squares @ own / np.maximum(left, least))
        return np.asarray(np.transpose(found) * spare / df)

    q = len(sources)
    observed = ratios(np.zeros((1, *effects.shape)), np.eye(q)[None])[0]
    random = permuted(basis, residuals, ratios, permutations, seed)
    logs = np.log(np.maximum(np.vstack([observed, random]), 1e-12))
    z = (logs[0] - logs.mean(axis=0)) / np.maximum(logs.std(axis=0), 1e-12)
    ss, dfs = np.r_[member @ explained, unexplained, total], np.r_[df, spare, len(features) - 1]
    blank = [np.nan, np.nan]
    columns = {
        "df": dfs,
        "ss": ss,
        "ms": np.r_[(ss / dfs)[:-1], np.nan],
        "r2": np.r_[ss[:-1] / total, np.nan],
        "F": np.r_[observed, blank],
        "z": np.r_[z, blank],
        "p": np.r_[p_values(observed, random), blank],
    }
    return pd.DataFrame(columns, pd.Index([*design.terms, "residual", "total"], name="term"))
