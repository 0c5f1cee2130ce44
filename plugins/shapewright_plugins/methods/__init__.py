"""The built-in methods: each is only a choice of strategies."""

import shapewright as sw

from . import chord_paper, curves_paper, defaults


@sw.hookimpl
def shapewright_strategies() -> list[sw.Method]:
    return [*defaults.METHODS, *chord_paper.METHODS, *curves_paper.METHODS]
