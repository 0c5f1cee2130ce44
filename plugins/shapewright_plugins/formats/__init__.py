"""The built-in file formats."""

import shapewright as sw

from .table import Table


@sw.hookimpl
def shapewright_strategies() -> list[type[sw.Strategy]]:
    return [Table]
