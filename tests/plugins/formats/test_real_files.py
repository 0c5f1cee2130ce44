"""Files as other programs wrote them."""

import csv
import re

import numpy as np
import pytest

import shapewright as sw
from shapewright._results import summary
from support import SHARED, needs_shared

pytestmark = needs_shared
FORMATS = SHARED / "formats"
REFUSED = {
    "tps/malformed_extra_rows.tps": "line 14: Nothing declares",
    "tps/curves_uneven.tps": "line 117: .* has 3 curves",
    "nts/wing_outlines.nts": "cut short.* 126 whole",
    "nts/sliders_not_shapes.NTS": "line 2: .*sliders",
    "csv/stacked_no_header.csv": "12 points.*--points-per-shape",
    "imagej_roi/roiset.zip": "mixed kinds.*--select",
}
TABLES = {  # the list gives lines and columns for these
    "csv/wide.csv": (58, 12),
    "csv/long.csv": (127, 18),
    "csv/morphoj_export.txt": (40, 14),
    "csv/imagej_results.csv": (84, 2),
    "csv/imagej_xy.txt": (1, 244),
    "csv/imagej_xy_crlf.txt": (1, 18),
    "nts/wing_landmarks.nts": (127, 18),
    "nts/rats.nts": (164, 8),
    "nts/single_specimen.nts": (1, 12),
}


def listed():
    if not FORMATS.is_dir():
        return []
    rows = csv.reader((FORMATS / "SOURCES.tsv").read_text().splitlines()[1:], delimiter="\t")
    return [row[:3] for row in rows]


@pytest.mark.parametrize(("name", "specimens", "landmarks"), listed())
def test_each_file_gives_its_counts_and_a_model_or_is_refused(name, specimens, landmarks):
    kind = "landmarks" if name.startswith("csv") else None
    if name in REFUSED:
        with pytest.raises(sw.InputError, match=REFUSED[name]):
            sw.read(FORMATS / name, kind)
        return
    shapes = sw.read(FORMATS / name, kind)
    n, p = TABLES.get(name) or (int(specimens), int(landmarks))
    assert len(shapes) == n
    if p:
        assert (shapes.counts[0, 0] if shapes.kind == "mixed" else len(shapes[0].points)) == p
    else:
        assert shapes.kind == "closed"
    if p == 2:
        with pytest.raises(sw.InputError, match="fewer than three"):
            sw.ShapeModel().fit(shapes)
    elif n > 1:
        assert np.isfinite(sw.ShapeModel().fit(shapes).scores_).all()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("slicer/gorilla.fcsv", "slicer/gorilla.mrk.json"),
        ("nts/rats.nts", "tps/lm_only.tps"),
        ("nts/wing_landmarks.nts", "csv/long.csv"),
        ("tps/plethodon.tps", "../data/plethodon/points.csv"),
    ],
)
def test_the_same_specimens_in_two_formats_agree(one, other):
    a, b = (sw.read(FORMATS / name, "landmarks").points for name in (one, other))
    np.testing.assert_allclose(a, b, rtol=1e-6, atol=1e-6)


def test_asf_is_in_the_pixels_of_its_image():
    shapes = sw.read(FORMATS / "asf")
    table = sw.read(SHARED / "search/cardiac/points.csv", "landmarks", joined="closed")
    np.testing.assert_allclose(shapes.points, table["c4480h_s1"].points, atol=1e-3)
    assert shapes.part_kinds == table.part_kinds == ("closed", "closed")
    assert table.part_names == ("endo", "epi")


def test_refused_files_are_read_once_the_user_chooses():
    assert sw.read(FORMATS / "tps/curves_uneven.tps", "landmarks").to_array().shape == (2, 12, 2)
    stacked = sw.read(FORMATS / "csv/stacked_no_header.csv", "landmarks", points_per_shape=12)
    assert len(stacked) == 287
    lines = sw.read(FORMATS / "imagej_roi/roiset.zip", select="open")
    assert lines.counts.ravel().tolist() == [2, 6, 3]


def test_sizes_without_a_scale_are_blank_and_chords_refuse_them():
    shapes = sw.read(FORMATS / "tps/scale_on_some.TPS")
    assert np.isnan(sw.ShapeModel().fit(shapes).sizes_).sum() == 120
    with pytest.raises(sw.InputError, match="UCSB_IZC00034409_L"):
        sw.ShapeModel("chord-model").fit(shapes)


def test_duplicates_an_outlier_and_missing_landmarks_are_pointed_out():
    said = summary(sw.ShapeModel().fit(sw.read(FORMATS / "tps/lowercase_lm.tps")))
    assert "Holds most of the variance: 'Pf-125'" in said
    assert re.search("Duplicates.*Pf-007", said)
    assert np.isnan(sw.read(FORMATS / "tps/missing_minus1.tps").points).sum() == 2 * 64
