"""The covariates of a model's training shapes, however they are given."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array
from ._files import join_covariates
from ._fitted import FittedModel
from ._shape_set import ShapeSet
from ._statistics.inspection import sizes_of


def covariates_for(fitted: FittedModel, table: Any = None) -> Mapping[str, Array]:
    """Return the training set's own covariates, with those of `table`.

    A file or a DataFrame is joined by ID, as is a dictionary with the key "shape". The columns of
    any other dictionary are in the order of the shapes.
    """
    if table is None:
        return fitted.covariates
    named = ShapeSet.from_arrays(np.zeros((len(fitted.ids), 1, 2)), ids=fitted.ids)
    if isinstance(table, Mapping) and "shape" not in table:
        named = named.replace(covariates=table)
    else:
        named = join_covariates(named, table)
    for note in named.notes:
        logging.getLogger("shapewright").warning(note)
    return {**fitted.covariates, **named.covariates}


def columns_to_colour(fitted: FittedModel, colour: Any) -> tuple[Any, Mapping[str, Array]]:
    """Return what a plot was asked to colour by, and the columns that it may name.

    A pandas Series that is indexed by ID is put in the order of the shapes.
    """
    if hasattr(colour, "reindex") and colour.index.isin(fitted.ids).any():
        colour = colour.reindex(fitted.ids)
    return colour, {"size": sizes_of(fitted.correspondence, fitted.unscaled), **fitted.covariates}
