"""The covariates of a model's training shapes, however they are given."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array
from ._files.covariates import join_covariates, names_ids
from ._fitted import FittedModel
from ._shape_set import ShapeSet
from ._statistics.inspection import sizes_of


def covariates_for(fitted: FittedModel, table: Any = None) -> Mapping[str, Array]:
    """Return the training set's own covariates, with those of `table`.

    A file or a DataFrame is joined by ID, as is a dictionary that has a column of IDs. The columns
    of any other are in the order of the shapes, unless they are Series that are indexed by ID.
    """
    if table is None:
        return fitted.covariates
    named = ShapeSet.from_arrays(np.zeros((len(fitted.ids), 1, 2)), ids=fitted.ids)
    if isinstance(table, Mapping) and not any(_holds_ids(fitted, *item) for item in table.items()):
        named = named.replace(covariates={k: _in_order(fitted, v) for k, v in table.items()})
    else:
        named = join_covariates(named, table)
    for note in named.notes:
        logging.getLogger("shapewright").warning(note)
    return {**fitted.covariates, **named.covariates}


def columns_to_colour(fitted: FittedModel, colour: Any) -> tuple[Any, Mapping[str, Array]]:
    """Return what a plot was asked to colour by, and the columns that it may name.

    A pandas Series that is indexed by ID is put in the order of the shapes.
    """
    sizes = sizes_of(fitted.correspondence, fitted.unscaled)
    return _in_order(fitted, colour), {"size": sizes, **fitted.covariates}


def _holds_ids(fitted: FittedModel, name: str, column: Any) -> bool:
    """A column such as "label" may hold groups instead, which repeat."""
    texts = np.ravel(column).astype(str).tolist()
    distinct = len(set(texts)) == len(texts)
    return name == "shape" or (names_ids(name) and distinct and bool({*texts} & {*fitted.ids}))


def _in_order(fitted: FittedModel, values: Any) -> Any:
    if not hasattr(values, "reindex") or type(values.index).__name__ == "RangeIndex":
        return values
    texts = values.index.astype(str)  # pandas reads IDs such as 17 as numbers
    indexed = values.index.isin(fitted.ids).any() or set(fitted.ids) <= set(texts)
    return values.set_axis(texts).reindex(fitted.ids) if indexed else values
