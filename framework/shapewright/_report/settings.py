"""What it takes to repeat a run."""

import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np

from .._registry import registry

if TYPE_CHECKING:
    from .._model import ShapeModel


def settings_toml(model: "ShapeModel") -> str:
    """Return a file for `--config` that spells out every option."""
    roles = model.fitted_.method.describe()
    name = roles.pop("name")
    top = {
        "method": name if name in registry().names("method") else None,
        "n_modes": np.asarray(model.n_modes).item(),
        "mirror": bool(model.mirror),
    }
    tables = ["\n".join([f"[{role}]", *_pairs(options)]) for role, options in roles.items()]
    return "\n\n".join(["\n".join(_pairs(top)), *tables])


def _pairs(table: Mapping[str, Any]) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in table.items() if value is not None]


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False, default=repr)


def versions() -> dict[str, str]:
    found = {name: version(name) for name in ("shapewright", "numpy", "scipy", "numba")}
    return found | {"Python": platform.python_version()}
