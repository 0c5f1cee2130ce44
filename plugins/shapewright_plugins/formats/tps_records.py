"""Takes a TPS file apart into records and rows of coordinates, checking every declared count."""

import attrs
import numpy as np

import shapewright as sw

MOST_CURVES = 1000


@attrs.define
class Record:
    """One specimen. `sizes` counts its landmarks, then the points of each of its `curves`."""

    line: int
    name: str
    sizes: list[int]
    curves: list[str] = attrs.field(factory=list)
    fields: dict[str, str] = attrs.field(factory=dict)
    scale_line: int = 0


def parse(file: sw.Source) -> tuple[list[Record], sw.Array]:
    """Return the records and all their points (total, d). Only keyword lines are seen by Python."""
    import pyarrow as pa  # type: ignore[import-untyped]
    import pyarrow.compute as pc  # type: ignore[import-untyped]

    lines = pc.utf8_trim_whitespace(pc.split_pattern(pa.array([file.text]), "\n").flatten())
    is_keyword = np.array(pc.match_substring(lines, "="))
    is_row = ~is_keyword & (pc.binary_length(lines).to_numpy() > 0)
    keywords, rows = np.flatnonzero(is_keyword), np.flatnonzero(is_row) + 1
    starts = np.searchsorted(rows, keywords, side="right").tolist()
    if not starts or starts[0]:
        raise file.error("A TPS file begins with LM= and the number of landmarks.", rows[0])
    records: list[Record] = []
    for line, text, start, end in zip(
        (keywords + 1).tolist(),
        lines.take(keywords).to_pylist(),
        starts,
        [*starts[1:], len(rows)],
        strict=True,
    ):
        declared = _take_keyword(file, records, text, line)
        if end - start > declared:
            raise file.error(
                f"Nothing declares this row or the {end - start - declared - 1} after it. Correct "
                f"the count on line {line}, or add the CURVES= and POINTS= that they belong to.",
                rows[start + declared],
            )
        if end - start < declared:
            raise file.error(f"{text[:40]} is followed by only {end - start} rows.", line)
    if len(records[-1].sizes) <= len(records[-1].curves) and not records[-1].fields:
        raise file.error("The file ends before the last curve of this record.", records[-1].line)
    file.limit(len(records), "shapes")
    return records, file.points(lines.filter(is_row), rows)


def _take_keyword(file: sw.Source, records: list[Record], text: str, line: int) -> int:
    """Add what a line says to the records, and return how many rows it announces."""
    key, _, value = text.partition("=")
    key, value = key.rstrip().upper(), value.lstrip()
    if key in ("LM", "LM3"):
        count, name = [*value.split(maxsplit=1), "", ""][:2]
        records.append(Record(line, name, [file.count(count, "points", line)]))
        return records[-1].sizes[0]
    if not records:
        raise file.error("A TPS file begins with LM= and the number of landmarks.", line)
    record = records[-1]
    if key == "POINTS":
        if len(record.sizes) > len(record.curves):
            raise file.error("No CURVES= or OUTLINES= declares these points.", line)
        record.sizes.append(file.count(value, "points", line))
        return record.sizes[-1]
    if key in ("CURVES", "OUTLINES"):
        curves = file.count(value, "points", line)
        if len(record.curves) + curves > MOST_CURVES:
            raise file.error(f"A record can have at most {MOST_CURVES:,} curves.", line)
        record.curves += ["open" if key == "CURVES" else "closed"] * curves
    elif key in ("ID", "IMAGE", "SCALE"):
        if record.fields.setdefault(key, value) != value:
            raise file.error(f"The record on line {record.line} has a second {key}.", line)
        record.scale_line = line if key == "SCALE" else record.scale_line
    elif key not in ("COMMENT", "COMMENTS", "VARIABLES"):
        file.notes.append(f"The lines that begin {key[:20]}= are passed over.")
    return 0
