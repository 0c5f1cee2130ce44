"""Which files an input stands for, and which format reads or writes each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from .._errors import InputError, StrategyError, listing
from .._registry import registry
from .format import FileFormat
from .source import Source

LITTER = re.compile(r"(?i)\..*|~\$.*|.*~|thumbs\.db|ehthumbs\.db|desktop\.ini|icon\r|__macosx")

Choice = tuple[FileFormat, Source]


def installed() -> list[FileFormat]:
    """Return every format, the general ones last."""
    formats = [FileFormat.resolve(name) for name in registry().names(FileFormat.role)]
    return sorted(formats, key=lambda format: format.general)


def natural(path: Path) -> tuple[list[Any], str]:
    """A key that puts s2 before s10."""
    pieces = re.split(r"([0-9]+)", path.stem.casefold())
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], path.name


def choose(
    paths: Iterable[Path], format: Any, encoding: str | None, others: Sequence[Path]
) -> tuple[list[Choice], list[str]]:
    """Return each file with its format, and notes. `others` are not taken from a folder."""
    formats = installed() if format is None else [FileFormat.resolve(format)]
    chosen, notes = [], []
    for path in paths:
        try:
            if path.is_dir():
                found, passed = _in_folder(path, formats, encoding, others)
                chosen += found
                notes += [f"{path}: Passed over {listing(passed)}."] if passed else []
                continue
            if not path.is_file():
                raise InputError(f"{path}: There is no such file or folder.")
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        file = Source(path, encoding)
        reader = _reader(file, formats) if format is None else formats[0]
        if reader is None:
            raise file.error(f"Its format is not known. Give --format, or {_endings(formats)}.")
        chosen.append((reader, file))
    return chosen, notes


def _endings(formats: Iterable[FileFormat]) -> str:
    return "files that end in " + " ".join(sorted({end for f in formats for end in f.reads}))


def _reader(file: Source, formats: Sequence[FileFormat]) -> FileFormat | None:
    name = file.path.name.lower()
    claims = [f for f in formats if name.endswith(f.reads) and _recognises(f, file)]
    if len(claims) > 1 and claims[0].general == claims[1].general:
        raise file.error(f"It could be {listing(f.label for f in claims)}. Give --format.")
    return claims[0] if claims else None


def _recognises(format: FileFormat, file: Source) -> bool:
    if type(format).recognises is FileFormat.recognises:
        return True
    try:
        with file.reading():
            return format.recognises(file)
    except InputError:  # it is not even text; whatever else claims it will say so
        return False


def _in_folder(
    folder: Path, formats: Sequence[FileFormat], encoding: str | None, others: Sequence[Path]
) -> tuple[list[Choice], list[str]]:
    paths = sorted((p for p in folder.iterdir() if not LITTER.fullmatch(p.name)), key=natural)
    paths = [p for p in paths if not any(p.name == o.name and p.samefile(o) for o in others)]
    # A broken link is kept, to be reported, since it stands for a specimen.
    files = [Source(path, encoding) for path in paths if path.is_file() or not path.exists()]
    known = [(reader, file) for file in files if (reader := _reader(file, formats))]
    if not known and len(formats) == 1:  # the user named the format
        known = [(formats[0], file) for file in files]
    if not known:
        raise InputError(f"{folder}: It has no {_endings(formats)}. Folders within are not read.")
    found = [choice for choice in known if not choice[0].general]
    if not found:
        groups = defaultdict(list)
        for reader, file in known:
            groups[formats.index(reader)].append((reader, file))
        found = max((groups[i] for i in sorted(groups)), key=len)
    taken = {file.path for _, file in found}
    return found, [path.name for path in paths if path not in taken]


def configured(formats: Sequence[FileFormat], options: Mapping[str, Any]) -> list[FileFormat]:
    """Give each format the options that it has. One that none of them has is an error."""
    for key in sorted(options.keys() - {key for format in formats for key in format.options}):
        owners = [format.label for format in installed() if key in format.options]
        raise StrategyError(
            f"The option {key!r} does not apply to the format {listing(f.label for f in formats)}."
            + (f" It is for {listing(owners)}." if owners else "")
        )
    return [f.configured(**{k: v for k, v in options.items() if k in f.options}) for f in formats]
