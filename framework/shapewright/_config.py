"""Makes a ShapeModel from a TOML file of its options."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ._errors import InputError, StrategyError
from ._method import ROLES
from ._model import ShapeModel
from ._output import PathLike
from ._registry import registry
from ._space import check_mode_count


def configured_model(path: PathLike | None, **given: Any) -> ShapeModel:
    """`given` overrides the file, but naming the file's own strategy again keeps its options."""
    filed = {} if path is None else _read(path)
    for key, value in given.items():
        table = filed.get(key)
        same = isinstance(table, Mapping) and table.get("name", value) == value
        filed[key] = {**filed[key], "name": value} if same else value
    return ShapeModel().set_params(**filed)


def _read(path: PathLike) -> dict[str, Any]:
    try:
        table = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as TOML in UTF-8: {error}") from None
    options = {key.replace("-", "_"): value for key, value in table.items()}
    try:
        _check(ShapeModel().set_params(**options))
    except StrategyError as error:
        raise StrategyError(f"{path}: {error}") from None
    return options


def _check(model: ShapeModel) -> None:
    """Refuse all that is wrong whatever the shapes, so that the message can name the file."""
    if not isinstance(model.mirror, bool):
        raise StrategyError(f"mirror must be true or false, not {model.mirror!r}.")
    check_mode_count(model.n_modes)
    if model.method is not None:
        if not isinstance(model.method, str):
            raise StrategyError('The method must be a name, as in method = "point-model".')
        registry().find("method", model.method)
    for role, interface in ROLES.items():
        choice = getattr(model, role)
        if choice is not None and (not isinstance(choice, Mapping) or "name" in choice):
            interface.resolve(choice)
