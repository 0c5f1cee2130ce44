"""From a formula and covariates to a design matrix."""

import logging
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from .._arrays import Array
from .._errors import InputError, listing, suggestion

if TYPE_CHECKING:
    import pandas as pd

MOST_COLUMNS = 1000


@attrs.frozen(eq=False)
class Design:
    """The right side of a formula, evaluated on the shapes that have all its variables.

    data, used: those variables, and (n,) which shapes have them.
    matrix: the columns, intercept first.
    terms: the columns and the variables of each term but the intercept.
    """

    data: "pd.DataFrame"
    used: Array
    matrix: Array
    terms: dict[str, tuple[list[int], set[str]]]
    spec: Any

    @classmethod
    def of(cls, formula: str, table: "pd.DataFrame") -> Self:
        from formulaic import Formula
        from formulaic.errors import FormulaicError

        left, _, right = formula.partition("~") if "~" in formula else ("", "", formula)
        if left.strip() not in ("", "shape"):
            raise InputError(f"The left side of a formula is always shape, not {left.strip()!r}.")
        try:
            parsed = Formula(right)
            for name in sorted(set(map(str, parsed.required_variables)) - set(table)):
                hint = (
                    " A saved model keeps none: give their table, with --covariates in a command."
                )
                raise InputError(
                    f"There is no covariate {name!r}. {suggestion(name, table.columns)}"
                    + hint * (set(table) <= {"size"})
                )
            needed = {name for term in parsed for name in _variables(term.factors)}
            data = table[[name for name in table if name in needed]].replace("", np.nan)
            used = np.asarray(data.notna().all(axis=1))
            data = _checked(data, used)
            with np.errstate(all="ignore"):
                built = parsed.get_model_matrix(data, output="numpy", context={}, na_action="raise")
            spec = built.model_spec
            terms = {
                str(term): (list(columns), _variables(term.factors))
                for term, columns in spec.term_indices.items()
            }
        except InputError:
            raise
        except (FormulaicError, SyntaxError, ValueError, TypeError, AttributeError) as error:
            reason = str(error).split("\n")[0]
            raise InputError(f"Cannot use the formula {formula!r}: {reason}") from None
        if terms.pop("1", None) is None or not terms:
            raise InputError(
                f"The formula {formula!r} must keep its intercept and name at least one "
                f"covariate. Choices: {listing(table, 30)}."
            )
        matrix = np.asarray(built, float)
        if (bad := ~np.isfinite(matrix).all(axis=1)).any():
            raise InputError(f"The formula is infinite for shape {listing(data.index[bad])}.")
        return cls(data, used, matrix, terms, spec)

    def levels(self, name: str) -> list[Any] | None:
        """Return the groups of a variable, or None if the formula takes it as a number."""
        if name not in self.data or name not in _variables(self.spec.factor_contrasts):
            return None
        return list(self.data[name].drop_duplicates().sort_values())

    def row(self, values: Mapping[str, Any]) -> Array:
        """Return the mean row of the design when every shape is given these values."""
        from formulaic.errors import FormulaicError

        for name, value in values.items():
            if name not in self.data:
                raise InputError(
                    f"The formula has no {name!r}. {suggestion(name, self.data.columns)}"
                )
            if (levels := self.levels(name)) is not None and value not in levels:
                raise InputError(
                    f"{name!r} has no group {value!r}. {suggestion(value, map(str, levels))}"
                )
        data = self.data.copy()
        for name, value in values.items():
            data[name] = value
            if self.data[name].dtype == "category":  # or True and False would be numbers again
                data[name] = data[name].astype(self.data[name].dtype)
        try:
            with np.errstate(all="ignore"):
                row = np.asarray(self.spec.get_model_matrix(data, context={}), float).mean(axis=0)
        except (FormulaicError, ValueError, TypeError):
            row = np.array(np.nan)
        if not np.isfinite(row).all():
            raise InputError(f"The formula has no value at {dict(values)}.")
        return np.asarray(row)


def _variables(factors: Iterable[Any]) -> set[str]:
    """Return the names in these factors. formulaic's own list misses those inside poly(x, 2)."""
    names = set()
    for factor in factors:
        words = re.findall(r"`([^`]+)`|\b(\w+)\b(?!\()", factor.expr)
        plain = factor.eval_method.value == "lookup"
        names |= {factor.expr} if plain else {quoted or bare for quoted, bare in words}
    return names


def _checked(data: "pd.DataFrame", used: Array) -> "pd.DataFrame":
    import pandas as pd

    if not used.all():
        lacking = listing(data.columns[data.isna().any()])
        if not used.any():
            raise InputError(f"No shape has a value for all of {lacking}.")
        logging.getLogger("shapewright").warning(
            f"Left out for want of {lacking}: {listing(data.index[~used])}."
        )
    data = data[used].infer_objects()
    for name, column in data.items():
        if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
            continue
        text = pd.to_numeric(column.astype(str), errors="coerce").isna()
        if 0 < text.mean() < 0.5 and column.nunique() > len(column) / 2:
            raise InputError(
                f"Covariate {name!r} is numbers, but for shape {listing(data.index[text])} it is "
                f"{listing(column[text].unique())}. Correct that or leave it blank."
            )
        if column.nunique() > MOST_COLUMNS:
            raise InputError(f"Covariate {name!r} has over {MOST_COLUMNS} groups, the limit.")
        data[name] = column.astype("category").cat.remove_unused_categories()
    return data


def orthonormal(matrix: Array, start: Array | None = None) -> tuple[Array, Array]:
    """Extend an orthonormal basis by each column in turn that adds something to it.

    Returns the new vectors (n, r), and (r,) the column that each came from.
    """
    basis = np.full((len(matrix), 1), len(matrix) ** -0.5) if start is None else start
    known, sources = basis.shape[1], []
    for j, column in enumerate((matrix - matrix[0]).T):
        rest = column - basis @ (column @ basis)
        rest -= basis @ (rest @ basis)
        if (length := np.linalg.norm(rest)) > 1e-8 * np.linalg.norm(column):
            basis = np.column_stack([basis, rest / length])
            sources.append(j)
    return basis[:, known:], np.array(sources, int)
