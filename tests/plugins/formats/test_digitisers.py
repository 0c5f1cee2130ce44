"""The rules of TPS, NTS, Morphologika, PTS, ASF, Slicer, ImageJ and NumPy files."""

import json
import zipfile

import numpy as np
import pytest
import roifile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import shapewright as sw

NAN = np.nan
TRIANGLE = "LM=3\n0 0\n4 0\n0 3\n"
CURVE = "CURVES=1\nPOINTS=4\n0 0\n1 2\n3 2\n4 0\n"


@pytest.fixture
def read(tmp_path):
    def read(name, text, *arguments, **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return sw.read(tmp_path / name, *arguments, **options)

    return read


def test_missing_landmarks_are_found_before_scaling(read):
    shapes = read("a.tps", "lm=4\n-1 -1\n-1.00000 -1.00000\nNA NA\n1,5 2000\nscale = 0,001\n")
    assert_allclose(shapes.points, [[NAN, NAN]] * 3 + [[0.0015, 2]])


def test_centred_data_keep_their_negative_numbers(read):
    square = "LM=4\n{}\n1 -1\n1 1\n{}\n"
    rows = [("-1 -1", "-1 1"), ("-1.1 -0.9", "-1 -1"), ("-0.9 -1.1", "-1.1 1.1")]
    points = read("a.tps", "".join(square.format(*pair) for pair in rows)).to_array()
    assert np.argwhere(np.isnan(points[..., 0])).tolist() == [[1, 3]]


@pytest.mark.parametrize(
    ("ids", "options", "expected"),
    [
        (("0", "1"), {}, ("a", "b")),
        (("x", "x"), {}, ("a", "b")),
        (("007", "NA"), {}, ("007", "NA")),
        (("1042", "1043"), {}, ("1042", "1043")),
        (("0", "1"), {"id_from": "id"}, ("0", "1")),
        (("x", "y"), {"id_from": "image"}, ("a", "b")),
    ],
)
def test_which_field_identifies_a_specimen(read, ids, options, expected):
    text = f"{TRIANGLE}ID={ids[0]}\nIMAGE=C:\\photos\\a.jpg\n{TRIANGLE}image=b.jpg\nid={ids[1]}\n"
    assert read("a.tps", text, **options).ids == expected


def test_curves_are_scaled_and_never_dropped_silently(read):
    text = f"{TRIANGLE}{CURVE}SCALE=2\n"
    both = read("a.tps", text)
    assert both.part_kinds == ("landmarks", "open")
    assert_array_equal(both[0].split()[1], [[0, 0], [2, 4], [6, 4], [8, 0]])
    for kind, size, left in (("landmarks", 3, "curves"), ("open", 4, "landmarks")):
        shapes = read("a.tps", text, kind)
        assert (shapes.kind, len(shapes.points)) == (kind, size)
        assert f"The {left} are left out" in shapes.notes[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('"note\n1 2L 4L 1 999 DIM=2\na\nb p q r s\n1 2 999 999 0.5-0.5\n3 4', ("a", "b")),
        ("1 2B 4 1 -9\na 1 2 -9 -9\nb 0,5 -0,5 3 4", ("a", "b")),
        ("1 2 4 1 NA dim=2\n1 2 NA NA .5-.5 3 4", ("1", "2")),
    ],
)
def test_nts_labels_and_missing_codes(read, text, expected):
    shapes = read("a.nts", text)
    assert shapes.ids == expected
    assert_array_equal(shapes.points, [[1, 2], [NAN, NAN], [0.5, -0.5], [3, 4]])


def test_morphologika_brings_covariates_and_links(read):
    shapes = read(
        "a.txt",
        "[Individuals]\n2\n[landmarks]\n2\n[dimensions]\n2\n[groups]\nold 1 new 1\n[labels]\n"
        "sex age\n[labelvalues]\nf 3\nm 4\n[RAWPOINTS]\n'a\n0 1\n2 3\n'b\n4 5\n6 7\n"
        "[wireframe]\n1 2\n[polygons]\n1 2 1\n",
    )
    assert_array_equal(shapes.points.ravel(), range(8))
    assert shapes.links == ((0, 1),)
    columns = {name: column.tolist() for name, column in shapes.covariates.items()}
    assert columns == {"sex": ["f", "m"], "age": [3, 4], "group": ["old", "new"]}


def test_pts_counts_pixels_from_one(read):
    shapes = read("a.pts", "version: 1\nn_points: 2\n{\n1 1\n3 5\n}\n")
    assert (shapes.points.tolist(), shapes.y) == ([[0, 0], [2, 4]], "down")


def test_asf_needs_its_image(read, tmp_path):
    text = "#\n3\n0 4 .5 .5 0 0 1\n0 4 .25 1 1 0 1\n1 0 0 .1 2 2 2\nphoto.bmp\n"
    with pytest.raises(sw.InputError, match=r"photo\.bmp"):
        read("a.asf", text)
    Image.new("L", (40, 10)).save(tmp_path / "photo.bmp")
    shapes = read("a.asf", text)
    assert shapes.points.tolist() == [[20, 5], [10, 10], [0, 1]]
    assert (shapes.kind, shapes.part_kinds) == ("landmarks", ("open", "closed"))


def test_slicer_files_of_either_frame_mix(read, tmp_path):
    rest = ",0,0,0,1,1,1,1,name,,,"
    read("a.fcsv", f"# CoordinateSystem = 0\np,1,2,3{rest}2,0\nq,0,0,0{rest}0,0\n")
    read("b.fcsv", "# CoordinateSystem = LPS\np,-1,-2,3\nq,,,\n")
    points = [{"position": [-1, -2, 3]}, {"position": "", "positionStatus": "undefined"}]
    read("c.mrk.json", json.dumps({"markups": [{"controlPoints": points}]}))
    (tmp_path / "settings.json").write_text("{}")
    shapes = sw.read(tmp_path)
    assert shapes.ids == ("a", "b", "c")
    assert_array_equal(shapes.to_array(), [[[-1, -2, 3], [NAN] * 3]] * 3)


def test_areas_count_from_corners_and_lines_from_centres(tmp_path):
    corners = np.array([[2, 1], [8, 1], [8, 5], [2, 5]])
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name in ("POLYGON", "POLYLINE", "POINT", "RECT", "OVAL"):
            roi = roifile.ImagejRoi.frompoints(corners)
            roi.roitype, roi.right, roi.bottom = roifile.ROI_TYPE[name], 8, 5
            if name in ("RECT", "OVAL"):
                roi.integer_coordinates, roi.n_coordinates = None, 0
            archive.writestr(f"{name}.roi", roi.tobytes())
        archive.writestr("__MACOSX/._POINT.roi", "litter")

    def points(select):
        return sw.read(tmp_path / "set.zip", select=select).points

    assert_array_equal(points("polygon"), corners - 0.5)
    assert_array_equal(points("open"), corners)
    assert_array_equal(points("POI*"), corners)
    assert sorted(points("rect").tolist()) == sorted((corners - 0.5).tolist())
    assert_allclose(np.square((points("oval") - [4.5, 2.5]) / [3, 2]).sum(axis=1), 1)


def test_arrays_are_never_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}, {}], object))
    with pytest.raises(sw.InputError, match="not an array of numbers"):
        sw.read(tmp_path / "a.npy")
