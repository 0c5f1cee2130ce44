"""Writes files so that a failure part-way leaves what was there before."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from ._errors import ShapewrightError

STAGE = ".partial-"
PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def staged_folder(folder: PathLike) -> Iterator[Path]:
    """Give an empty folder. When the block ends well, its files move into `folder`."""
    folder = Path(folder)
    try:
        new = [path for path in (folder, *folder.parents) if not path.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        stage = Path(tempfile.mkdtemp(prefix=STAGE, dir=folder))
        try:
            yield stage
            files = sorted(path for path in stage.rglob("*") if path.is_file())
            targets = [folder / file.relative_to(stage) for file in files]
            for file, target in zip(files, targets, strict=True):
                target.parent.mkdir(parents=True, exist_ok=True)
                if target.is_dir():
                    raise ShapewrightError(f"Cannot write {target}: it is a folder.")
                with file.open("rb+") as written:
                    os.fsync(written)
            for file, target in zip(files, targets, strict=True):
                file.replace(target)
        finally:
            shutil.rmtree(stage, ignore_errors=True)
            for path in new:
                with suppress(OSError):  # it holds the results
                    path.rmdir()
    except OSError as error:
        if folder.name.startswith(STAGE):  # the stage's own block knows the user's name for it
            raise
        raise ShapewrightError(
            f"Cannot write in {folder}: {error.strerror or error}. Earlier results are unchanged."
        ) from error


@contextmanager
def staged_file(path: PathLike) -> Iterator[Path]:
    """Give a path to write to. When the block ends well, that file replaces `path`."""
    with staged_folder(Path(path).parent) as stage:
        yield stage / Path(path).name
