"""A damaged file gives a set or our own error, and limits hold before anything is allocated."""

import json
import re
import struct
import zipfile
import zlib
from random import Random

import numpy as np
import pytest
import roifile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import shapewright as sw
from shapewright._files.source import LIMITS

POINTS = np.random.default_rng(0).uniform(10, 99, (3, 4, 2)).round(2)
ROWS = ["".join(f"{x} {y}\n" for x, y in shape) for shape in POINTS]
TYPED = {
    "a.tps": "".join(
        f"LM=4\n{r}CURVES=1\nPOINTS=4\n{r}ID=s{i}\nSCALE=2\n" for i, r in enumerate(ROWS)
    ),
    "a.nts": f"1 3L 8 1 999 DIM=2\na b c\n{''.join(ROWS)}",
    "a.txt": "[individuals]\n3\n[landmarks]\n4\n[dimensions]\n2\n[groups]\na 3\n[rawpoints]\n"
    + "".join(f"'#\n{rows}" for rows in ROWS),
    "a.pts": f"version: 1\nn_points: 4\n{{\n{ROWS[0]}}}\n",
    "a.asf": "4\n" + "".join(f"0 0 {x} {y} 0 0 0\n" for x, y in POINTS[0]) + "a.png\n",
    "a.fcsv": "# CoordinateSystem = 1\n" + "".join(f"p,{x},{y},1\n" for x, y in POINTS[0]),
    "a.mrk.json": json.dumps({"markups": [{"controlPoints": [{"position": [1, 2, 3]}] * 3}]}),
    "a.dat": ROWS[0],
}
TEXTS = [*TYPED, "long.csv", "wide.csv"]
BINARIES = ["a.xlsx", "a.npy", "a.png", "a.tif", "a.roi", "a.zip"]
SCRAPS = [b"", b"\n", b",", b" ", b'"', b"'", b"=", b"-", b"0", b"9" * 12, b"e999", b"\xff", b"\0"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sound")
    for name, text in TYPED.items():
        (folder / name).write_text(text)
    shapes = sw.ShapeSet.from_arrays(POINTS, ids="abc", parts=[(2, "open"), (2, "open")])
    for name in ("long.csv", "wide.csv", "a.xlsx", "a.npy"):
        sw.write(shapes, folder / name, "wide" if "wide" in name else None)
    for name in ("a.png", "a.tif"):
        Image.fromarray(np.pad(np.ones((5, 6), np.uint8), 3)).save(folder / name)
    for name in ("a.roi", "a.zip"):
        roifile.ImagejRoi.frompoints(POINTS[0], name="a").tofile(folder / name)
    for name in TEXTS + BINARIES:
        assert isinstance(outcome(folder, name, (folder / name).read_bytes()), sw.ShapeSet)
    return folder


def outcome(folder, name, data):
    path = folder / f"damaged-{name}"
    path.write_bytes(data)
    try:
        return sw.read(path, "landmarks" if name in TEXTS and name != "a.tps" else None)
    except sw.InputError as error:
        return error


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", TEXTS + BINARIES)
@settings(max_examples=60)
@given(seed=st.integers(0, 2**32))
def test_any_damage_gives_a_set_or_an_error_that_names_the_file(folder, name, seed):
    random, data = Random(seed), bytearray((folder / name).read_bytes())
    for _ in range(random.randint(1, 3)):
        at = random.randint(0, len(data))
        span = random.choice([0, 1, 1, 1, 4, 30, len(data)])
        data[at : at + span] = random.choice([*SCRAPS, random.randbytes(1), data[:at][-20:]])
    result = outcome(folder, name, data)
    assert isinstance(result, sw.ShapeSet) or f"damaged-{name}" in str(result)


@pytest.mark.parametrize("name", [name for name in TEXTS if name != "a.mrk.json"])
def test_a_spoilt_coordinate_is_refused_with_its_line(folder, name):
    text = (folder / name).read_text()
    for match in re.finditer(r"\d+\.\d+", text):
        result = outcome(folder, name, f"{text[: match.end()]}q{text[match.end() :]}".encode())
        line = text.count("\n", 0, match.start()) + 1
        assert f"line {line}:" in str(result)


@pytest.mark.parametrize("name", ["a.tps", "a.nts", "a.txt", "a.pts", "a.asf"])
def test_a_lost_or_repeated_row_is_never_misread(folder, name):
    lines = TYPED[name].splitlines(keepends=True)
    for i in (i for i, line in enumerate(lines) if re.search(r"\d\.\d", line)):
        for changed in (lines[:i] + lines[i + 1 :], lines[: i + 1] + lines[i:]):
            assert ", line " in str(outcome(folder, name, "".join(changed).encode()))


def test_declared_sizes_past_the_limits_are_refused(folder):
    header = b"IHDR" + struct.pack(">IIBBBBB", 13_200, 13_200, 8, 0, 0, 0, 0)
    png = (folder / "a.png").read_bytes()
    huge = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    with pytest.warns(Image.DecompressionBombWarning):
        assert "than the limit" in str(outcome(folder, "a.png", huge))
    assert "than the limit" in str(outcome(folder, "a.tps", b"LM=999999999999\n1 2\n"))
    assert "than the limit" in str(outcome(folder, "a.nts", b"1 99999999 4 0\n1 2\n"))


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx"])
def test_a_zip_is_measured_before_it_is_unpacked(tmp_path, monkeypatch, name):
    monkeypatch.setitem(LIMITS, "bytes", 10_000)
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.roi", bytes(20_000))
    with pytest.raises(sw.InputError, match="20,000 bytes are more than the limit"):
        sw.read(tmp_path / name)
