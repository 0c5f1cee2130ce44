"""Folders, identity, and formats from elsewhere."""

import attrs
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import shapewright as sw

TRIANGLE = np.array([[0, 0], [4, 0], [0, 3.0]])


def pts(path, size=1):
    path.parent.mkdir(exist_ok=True)
    rows = "".join(f"{x} {y}\n" for x, y in TRIANGLE * size + 1)
    path.write_text(f"n_points: 3\n{{\n{rows}}}\n")
    return path


def triangles(ids, kind="landmarks"):
    return sw.ShapeSet.from_arrays([TRIANGLE * (i + 1) for i in range(len(ids))], kind, ids)


def test_a_folder_is_read_in_natural_order_without_what_else_lies_there(tmp_path):
    for size, name in enumerate(["s10.pts", "s2.PTS", "S1.pts"], 1):
        pts(tmp_path / name, size)
    for name in (".DS_Store", "._s2.pts", "Thumbs.db", "desktop.ini", "~$a.xlsx", "notes.txt"):
        (tmp_path / name).write_bytes(b"\0\1")
    Image.new("L", (4, 4)).save(tmp_path / "s2.jpg")
    (tmp_path / "c.csv").write_text("image,age\ns2.jpg,2\nS1.jpg,1\ns10.jpg,10\n")
    shapes = sw.read(tmp_path, covariates=tmp_path / "c.csv")
    assert shapes.ids == ("S1", "s2", "s10")
    assert shapes.covariates["age"].tolist() == [1, 2, 10]
    assert shapes.notes == (f"{tmp_path}: Passed over 'notes.txt', 's2.jpg'.",)


def test_files_of_one_name_and_other_frames_make_one_set(tmp_path):
    paths = [pts(tmp_path / "left/a.pts"), pts(tmp_path / "right/a.pts", 2), tmp_path / "b.tps"]
    sw.write(triangles(["x", "y"]), paths[2])
    shapes = sw.read(paths)
    assert (shapes.ids, shapes.y) == (("left/a", "right/a", "b/x", "b/y"), "down")
    assert_array_equal(shapes[2].points, TRIANGLE * [1, -1])


def test_a_scale_in_only_one_file_leaves_the_other_sizes_unknown(tmp_path):
    sw.write(triangles(["a"]).replace(unscaled=np.array([False])), tmp_path / "a.tps")
    sw.write(triangles(["b"]), tmp_path / "b.tps")
    assert sw.read(tmp_path).unscaled.tolist() == [False, True]
    assert_array_equal(sw.read(tmp_path, spacing=2).to_array(), [TRIANGLE, 2 * TRIANGLE])


@pytest.mark.parametrize("way", ["file", "frame", "index"])
def test_covariates_are_joined_by_id_and_mismatches_named(tmp_path, way):
    frame = pd.DataFrame(
        {"age": [1, 7, 2], "Specimen": ["s1", "s7", "s2"], "arm": ["case", "b", "c"]}
    )
    frame.to_csv(tmp_path / "c.csv", sep=";", encoding="utf-16")
    table = {"file": tmp_path / "c.csv", "frame": frame, "index": frame.set_index("Specimen")}[way]
    shapes = sw.join_covariates(triangles(["s2", "s10", "s1"]), table)
    assert shapes.ids == ("s2", "s10", "s1")
    assert_array_equal(shapes.covariates["age"], [2, np.nan, 1])
    assert shapes.covariates["arm"].tolist() == ["c", "", "case"]
    assert "'s10'" in shapes.notes[0]
    assert "'s7'" in shapes.notes[1]


@pytest.mark.parametrize(
    ("ids", "keys", "message"),
    [
        (["a", "a"], ["a", "b"], "repeated in the shapes"),
        (["a", "b"], ["a", "a"], "repeated in the covariates"),
        (["007", "008"], ["7", "8"], "7 is not 007"),
    ],
)
def test_an_ambiguous_join_is_refused(ids, keys, message):
    with pytest.raises(sw.InputError, match=message):
        sw.join_covariates(triangles(ids), {"shape": keys, "age": [1, 2]})


def test_slips_in_covariates_are_pointed_out(tmp_path):
    (tmp_path / "c.csv").write_text("animal,arm,age\na,case,1\nb,Case,2\nc,case,3\nd,case,4y\n")
    notes = " ".join(sw.join_covariates(triangles("abcd"), tmp_path / "c.csv").notes)
    assert "'case', 'Case' count as separate" in notes
    assert "'4y' among its numbers" in notes


def test_anchors_are_joined_by_id_and_share_the_spacing(tmp_path):
    sw.write(triangles("ab", "closed"), tmp_path / "a.csv")
    (tmp_path / "b.csv").write_text("shape,x,y\nb,8,0\na,4,0\n")
    shapes = sw.read(tmp_path / "a.csv", "closed", anchors=tmp_path / "b.csv", spacing=0.5)
    assert shapes.anchors.tolist() == [[[2, 0]], [[4, 0]]]
    (tmp_path / "b.csv").write_text("shape,x,y\nb,8,0\n")
    with pytest.raises(sw.InputError, match="no anchors for 'a'"):
        sw.read(tmp_path / "a.csv", "closed", anchors=tmp_path / "b.csv")


def test_a_format_of_ones_own_takes_its_options(tmp_path):
    @attrs.frozen
    class Rows(sw.FileFormat):
        factor: float = 1.0

        def read(self, file, kind):
            lines, rows = zip(*file.lines(), strict=True)
            points = file.points(list(rows), lines) * self.factor
            return sw.ShapeSet.from_arrays([points], kind or "open", [file.name])

    (tmp_path / "a.rows").write_text("1 2\n3 4\n")
    assert sw.read(tmp_path / "a.rows", format=Rows(), factor=2).points.sum() == 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": 1}, "It is for 'masks'"),
        ({"spacing": "0"}, "above 0"),
        ({"y": "left"}, "'up' or 'down'"),
        ({"kind": "close"}, "Did you mean 'closed'"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"covariates": "absent.csv"}, "no such file"),
    ],
)
def test_a_wrong_option_is_refused(tmp_path, options, message):
    with pytest.raises(sw.ShapewrightError, match=message):
        sw.read(pts(tmp_path / "a.pts"), **options)


def test_shapes_are_picked_by_a_list_of_ids():
    shapes = sw.ShapeSet.from_arrays(np.arange(18).reshape(3, 3, 2), ids="abc")
    np.testing.assert_array_equal(shapes[["c", "a"]].to_array(), shapes.to_array()[[2, 0]])
    assert "a" in shapes
    assert "z" not in shapes
    with pytest.raises(KeyError, match="'z'"):
        shapes[["a", "z"]]


def test_masks_left_from_an_earlier_run_are_named(tmp_path, caplog):
    shapes = sw.examples.as_outlines(sw.examples.ventricles(3))[0]
    sw.write(shapes, tmp_path)
    assert not caplog.text
    sw.write(shapes[:2], tmp_path)
    assert f"also holds '{shapes.ids[2]}.png'" in caplog.text
