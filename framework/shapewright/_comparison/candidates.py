"""Turns methods and a grid of strategies into labelled models."""

from collections.abc import Iterable, Mapping
from itertools import count, product
from typing import Any

from .._errors import StrategyError
from .._interfaces.strategy import Strategy
from .._method import ROLES, Method
from .._model import ShapeModel
from .._registry import registry


def candidates(kind: str, methods: Any, grid: Mapping[str, Any]) -> dict[str, ShapeModel]:
    """Cross each method with each cell of the grid.

    A wrong name or option is refused here, before any work. A combination that does not suit the
    shapes is left in, to fail on its own.
    """
    if methods is None:
        methods = [None] if grid else [n for n in registry().names("method") if _suits(kind, n)]
    given = methods.items() if isinstance(methods, Mapping) else [(None, m) for m in _many(methods)]
    models: dict[str, ShapeModel] = {}
    for (label, method), cell in product(given, product(*map(_many, grid.values()))):
        options = method.get_params() if isinstance(method, ShapeModel) else {"method": method}
        changes = dict(zip(grid, cell, strict=True))
        model = ShapeModel(**options).set_params(**changes)
        base = _base(kind, model.method)
        base.replaced(**{role: getattr(model, role) for role in ROLES})
        if label is None:
            own = {role: options[role] for role in ROLES if options.get(role) is not None}
            label, changes = base.name, own | changes
        words = [f"{key}={_shown(value)}" for key, value in changes.items() if key != "method"]
        label = ", ".join([str(label), *words])
        numbered = (f"{label} ({i})" if i > 1 else label for i in count(1))
        models[next(name for name in numbered if name not in models)] = model
    if not models:
        raise StrategyError("There is nothing to compare. Give a method, or values for the grid.")
    return models


def _many(values: Any) -> list[Any]:
    one = isinstance(values, str | Mapping) or not isinstance(values, Iterable)
    return [values] if one else list(values)


def _base(kind: str, method: str | Method | None) -> Method:
    if method is None:
        return Method.choose(kind)
    return method if isinstance(method, Method) else registry().find("method", str(method))


def _suits(kind: str, name: str) -> bool:
    try:
        Method.choose(kind, name)
    except StrategyError:
        return False
    return True


def _shown(value: Any) -> str:
    if isinstance(value, Mapping):
        options = ", ".join(f"{k}={_shown(v)}" for k, v in value.items() if k != "name")
        return str(value.get("name", "")) + (f"({options})" if options else "")
    if isinstance(value, tuple | list):
        return f"[{', '.join(map(_shown, value))}]"
    return value.label if isinstance(value, Strategy) else str(value)
