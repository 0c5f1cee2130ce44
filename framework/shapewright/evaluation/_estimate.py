from typing import Self

import attrs
import numpy as np

from .._arrays import Array


@attrs.frozen(eq=False)
class Estimate:
    """A measure with its standard error. Where they are arrays, entry k is for k modes, from 0.

    `values` has a row for each shape or sample, and `mean` is their mean.
    """

    mean: Array
    standard_error: Array
    values: Array = attrs.field(repr=False)

    @classmethod
    def of(cls, values: Array) -> Self:
        return cls(values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values)), values)
