import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

import shapewright as sw

AWKWARD = ["=1+1", "'=1", "-5", "@a", "../x", "007", "NA", 'a,"b";c', "é ü", "x"]
WAYS = [("a.csv", None), ("a.tsv", None), ("a.csv", "wide"), ("a.xlsx", None), ("a.tps", None)]


@st.composite
def landmark_sets(draw):
    ids = draw(st.lists(st.sampled_from(AWKWARD), min_size=2, max_size=4, unique=True))
    size = len(ids), 3, draw(st.integers(2, 3))
    points = draw(arrays(float, size, elements=st.floats(-1e20, 1e20) | st.just(-1.0)))
    points[0, 0] = 1
    points[1, draw(st.integers(0, 2))] = np.nan
    unscaled = np.arange(len(ids)) == draw(st.integers(0, 3))
    return sw.ShapeSet.from_arrays(points, ids=ids, unscaled=unscaled)


@pytest.mark.parametrize(("name", "format"), WAYS)
@given(shapes=landmark_sets())
def test_ids_scale_and_missing_points_come_back(tmp_path_factory, name, format, shapes):
    path = tmp_path_factory.getbasetemp() / name
    sw.write(shapes, path, format)
    back = sw.read(path, "landmarks")
    assert back.ids == shapes.ids
    assert_allclose(back.points, shapes.points, rtol=1e-15 * name.endswith(("tps", "xlsx")))
    assert_array_equal(False if back.unscaled is None else back.unscaled, shapes.unscaled)


def mixed_set():
    rng = np.random.default_rng(0)
    kinds = ("landmarks", "open", "closed")
    parts = [
        [(rng.normal(size=(n, 2)), k) for n, k in zip((3, m, 6), kinds, strict=True)]
        for m in (4, 5)
    ]
    return sw.ShapeSet.from_shapes(map(sw.Shape.from_parts, "ab", parts))


@pytest.mark.parametrize("name", ["a.csv", "a.tps"])
def test_parts_and_their_kinds_come_back(tmp_path, name):
    shapes = mixed_set()
    sw.write(shapes, tmp_path / name)
    back = sw.read(tmp_path / name)
    assert (back.kind, back.part_kinds) == ("mixed", shapes.part_kinds)
    assert_array_equal(back.counts, shapes.counts)
    assert_array_equal(back.points, shapes.points)


@pytest.mark.parametrize("format", [None, "wide"])
def test_covariates_come_back(tmp_path, format):
    shapes = sw.examples.worms(3)
    shapes = shapes.replace(covariates={**shapes.covariates, "=site": ["+a", "007", "NA"]})
    sw.write(shapes, tmp_path / "a.csv", format)
    back = sw.read(tmp_path / "a.csv", "landmarks")
    assert back.covariates["=site"].tolist() == ["+a", "007", "NA"]
    assert_array_equal(back.covariates["length"], shapes.covariates["length"])


def test_ktch_reads_our_tps(tmp_path):
    read_tps = pytest.importorskip("ktch.io").read_tps
    points = np.array([[[1e-9, -2.5], [np.nan, np.nan], [3e22, 4]], [[1, 2], [3, 4], [5, 6]]])
    sw.write(sw.ShapeSet.from_arrays(points, ids=["a", "b"]), tmp_path / "a.tps")
    frame = read_tps(tmp_path / "a.tps", as_frame=True)
    assert_array_equal(frame.to_numpy(), points.reshape(-1, 2))
    assert list(frame.index.unique(0)) == ["a", "b"]
    sw.write(mixed_set(), tmp_path / "b.tps")
    first = read_tps(tmp_path / "b.tps")[0]
    assert_array_equal(np.concatenate([first.landmarks, *first.curves])[:-1], mixed_set()[0].points)


def test_crossing_frames_does_not_mirror(tmp_path):
    shapes = sw.examples.worms(2).replace(y="down")
    sw.write(shapes, tmp_path / "a.tps")
    assert_array_equal(sw.read(tmp_path / "a.tps").points, shapes.points * [1, -1])


def test_no_cell_is_a_formula(tmp_path):
    table = {"shape": AWKWARD, "=n": np.arange(10) - 5.0}
    sw.write_table(table, tmp_path / "a.csv")
    header, *rows = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert not any(text[0] in "=+-@" for text in [*header, *(row[0] for row in rows)])
    assert rows[0] == ["'=1+1", "-5"]
    sw.write_table(table, tmp_path / "a.xlsx")
    column = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in column] == [(name, "s") for name in AWKWARD]
    shapes = sw.ShapeSet.from_arrays(np.zeros((10, 3, 2)), ids=AWKWARD[::-1])
    for name in ("a.csv", "a.xlsx"):
        joined = sw.join_covariates(shapes, tmp_path / name)
        assert_array_equal(joined.covariates["=n"], table["=n"][::-1])


def test_a_refused_write_leaves_the_earlier_file(tmp_path):
    (tmp_path / "a.csv").write_text("earlier")
    with pytest.raises(sw.InputError, match="long table"):
        sw.write(mixed_set(), tmp_path / "a.csv", "wide")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
