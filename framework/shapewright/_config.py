"""Reads the options of a ShapeModel from a TOML file."""

import tomllib
from pathlib import Path
from typing import Any

from ._errors import InputError
from ._output import PathLike


def read_config(path: PathLike) -> dict[str, Any]:
    """Return the file's top-level keys, with underscores for hyphens."""
    try:
        table = tomllib.loads(Path(path).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path} as TOML in UTF-8: {error}") from None
    return {key.replace("-", "_"): value for key, value in table.items()}
