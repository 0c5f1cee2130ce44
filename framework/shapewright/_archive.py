"""The container of a saved model: a zip of .npy arrays, one of which is a JSON header."""

import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._arrays import Array
from ._errors import InputError, StrategyError
from ._output import PathLike, staged_file

FORMAT = 1
MOST_BYTES = 2**33  # unpacked


def write_archive(path: PathLike, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    try:
        text = json.dumps({"program": "shapewright", "format": FORMAT, **header})
    except TypeError as error:
        raise StrategyError(
            f"The model cannot be saved: {error}. Options must be numbers, text, flags, "
            "strategies or tuples of those; arrays belong in the learnt state."
        ) from None
    for name, array in arrays.items():
        if np.asarray(array).dtype.hasobject:
            raise StrategyError(f"The model cannot be saved: {name!r} is not an array of numbers.")
    members: dict[str, Any] = {"header": np.frombuffer(text.encode(), np.uint8), **arrays}
    with staged_file(path) as stage, stage.open("wb") as file:
        np.savez(file, **members)


def read_archive(path: PathLike) -> tuple[dict[str, Any], dict[str, Array]]:
    foreign = InputError(f"{path} is not a shapewright model. Give the model.npz that fit wrote.")
    try:
        with Path(path).open("rb") as file:
            if file.read(2) != b"PK":
                raise foreign
            with zipfile.ZipFile(file) as archive:
                if "header.npy" not in archive.namelist():
                    raise foreign
                if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                    raise InputError(
                        f"{path} unpacks to more than {MOST_BYTES >> 30} GB, the limit."
                    )
                arrays = {
                    name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                    for name in archive.namelist()
                }
        header = json.loads(arrays.pop("header").tobytes())
        if header.get("program") != "shapewright":
            raise foreign
        newer = header["format"] > FORMAT
    except InputError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    except Exception as error:  # zip, zlib, numpy and json each fail in ways of their own
        raise damaged(path, error) from None
    if newer:
        raise InputError(
            f"{path} was saved by a newer shapewright, in format {header['format']}; this one "
            f"reads up to format {FORMAT}. Upgrade shapewright."
        )
    return header, arrays


def damaged(path: PathLike, cause: object) -> InputError:
    return InputError(f"{path} is truncated or damaged ({cause}). Copy it again, or fit again.")


def prefixed(prefix: str, arrays: Mapping[str, Array | None]) -> dict[str, Array]:
    return {f"{prefix}/{name}": array for name, array in arrays.items() if array is not None}


def under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
