"""Names for the array types, and the one way to make an array unchangeable."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
State: TypeAlias = Mapping[str, Array]


def read_only(values: ArrayLike) -> Array:
    """Return a view that cannot be written to."""
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view
