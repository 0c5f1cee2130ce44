"""The text files of Morphologika."""

import re

import attrs
import numpy as np

import shapewright as sw

from .sets import numbered, shape_set

Lines = list[tuple[int, str]]


@attrs.frozen
class Morphologika(sw.FileFormat):
    """Morphologika files, with their names, labels, groups and wireframe."""

    name = "morphologika"
    reads = (".txt",)

    def recognises(self, file: sw.Source) -> bool:
        return bool(re.search(r"(?i)\[(individuals|rawpoints)\]", file.text[:100_000]))

    def read(self, file: sw.Source, kind: str | None) -> sw.ShapeSet:
        sections: dict[str, Lines] = {}
        current: Lines = []
        for line, text in file.lines():
            if match := re.fullmatch(r"\[(\w+)\]", text):
                current = sections.setdefault(match[1].lower(), [])
            elif text[0] != "'" or current is sections.get("rawpoints"):
                current.append((line, text))
        for name in ("individuals", "landmarks", "dimensions", "rawpoints"):
            if not sections.get(name):
                raise file.error(f"The section [{name}] is absent or empty.")
        n, p, d = (
            file.count(sections[name][0][1], what, sections[name][0][0])
            for name, what in (
                ("individuals", "shapes"),
                ("landmarks", "points"),
                ("dimensions", "points"),
            )
        )
        raw = sections["rawpoints"]
        rows = [(line, text) for line, text in raw if text[0] != "'"]
        points = file.points([text for _, text in rows], [line for line, _ in rows])
        heads = [i for i, (_, text) in enumerate(raw) if text[0] == "'"]
        for head, end in zip(heads, [*heads[1:], len(raw)], strict=False):
            if end - head - 1 not in (0, p):
                raise file.error(f"{end - head - 1} landmarks follow, not {p}.", raw[head][0])
        if points.shape != (n * p, d):
            raise file.error(
                f"{n} individuals with {p} landmarks in {d}-D are declared, but there are "
                f"{len(points)} rows of {points.shape[1]} numbers.",
                raw[-1][0],
            )
        ids = [text for _, text in sections.get("names", [])] or numbered(file, n)
        if len(ids) != n:
            raise file.error(
                f"There are {len(ids)} names for {n} individuals.", sections["names"][0][0]
            )
        links = tuple(_link(file, line, text, p) for line, text in sections.get("wireframe", []))
        covariates = _labels(file, sections, n) | _groups(file, sections.get("groups", []), n)
        return shape_set(points, p, ids, kind, y="up", links=links, covariates=covariates)


def _link(file: sw.Source, line: int, text: str, p: int) -> tuple[int, int]:
    ends = [file.count(word, "points", line) - 1 for word in text.split()]
    if len(ends) != 2 or not all(0 <= end < p for end in ends):
        raise file.error(f"A wireframe joins two landmarks, numbered from 1 to {p}.", line)
    return ends[0], ends[1]


def _labels(file: sw.Source, sections: dict[str, Lines], n: int) -> dict[str, sw.Array]:
    names = [word for _, text in sections.get("labels", []) for word in text.split()]
    rows = sections.get("labelvalues", [])
    if not names or not rows:
        return {}
    table = [[text] if len(names) == 1 else text.split() for _, text in rows]
    if len(table) != n or any(len(row) != len(names) for row in table):
        raise file.error(f"Expected {n} rows, each with {sw.listing(names)}.", rows[0][0])
    return {
        name: file.values(list(column))
        for name, column in zip(names, zip(*table, strict=True), strict=True)
    }


def _groups(file: sw.Source, rows: Lines, n: int) -> dict[str, sw.Array]:
    """Groups are listed as names, each followed by how many individuals in turn belong to it."""
    if not rows:
        return {}
    words = [word for _, text in rows for word in text.split()]
    sizes = [file.count(word, "shapes", rows[0][0]) for word in words[1::2]]
    if len(words) % 2 or sum(sizes) != n:
        raise file.error(f"Expected names of groups, with sizes that add up to {n}.", rows[0][0])
    return {"group": np.array(words[::2], object).repeat(sizes)}
