"""Tables as people save them."""

import unicodedata

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

import shapewright as sw

IDS = ("007", "NA", "Müller")
POINTS = np.arange(18).reshape(3, 3, 2) ** 2 + 0.5
LONG = "shape,point,x,y\n" + "".join(
    f"{name},{j},{x},{y}\n"
    for name, points in zip(IDS, POINTS, strict=True)
    for j, (x, y) in enumerate(points)
)
WIDE = "id,x1,y1,x2,y2,x10,y10\n" + "".join(
    f"{name},{','.join(map(str, points.ravel()))}\n"
    for name, points in zip(IDS, POINTS, strict=True)
)


def by_row(text, change):
    return "".join(",".join(change(line.split(","))) + "\n" for line in text.splitlines())


SAVED = {
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ",").encode(),
    "tabs in UTF-16": lambda t: t.replace(",", "\t").encode("utf-16"),
    "spaces": lambda t: t.replace(",", "  ").encode(),
    "byte-order mark": lambda t: t.encode("utf-8-sig"),
    "Windows": lambda t: t.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": lambda t: t.replace("\n", "\r").encode(),
    "decomposed": lambda t: unicodedata.normalize("NFD", t).encode(),
    "blank rows": lambda t: ("\n\n" + t.replace("\n", "\n \n,,,\n")).encode(),
    "title": lambda t: ('Wings; "left", 2024\nSample,7,,\n\n' + t).encode(),
    "capitals": lambda t: t.replace("x", "X").replace("y", "Y").replace("id", "ID").encode(),
    "quoted": lambda t: by_row(t, lambda row: [f' "{cell}"' for cell in row]).encode(),
    "reversed": lambda t: by_row(t, reversed).encode(),
    "empty column": lambda t: t.replace("\n", ",\n").encode(),
    "empty first column": lambda t: by_row(t, lambda row: ["", *row]).replace("\n", "\r").encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(data, *arguments, **options):
        path = tmp_path / "dé jà.CSV"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return sw.read(path, *arguments, **options)

    return read


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("text", [LONG, WIDE], ids=["long", "wide"])
def test_however_it_was_saved(read, text, way):
    shapes = read(SAVED[way](text), "landmarks")
    assert shapes.ids == IDS
    assert_array_equal(shapes.to_array(), POINTS)


def test_another_code_page(read):
    text = WIDE.replace("Müller", "Жук")
    assert read(text.encode("cp1251"), encoding="cp1251").ids[2] == "Жук"
    assert "--encoding" in read(text.encode("cp1251")).notes[0]


def test_a_worksheet(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("wings")
    for row in (["Wings"], [], ["Specimen", "1.X", "1.Y", "sex"], ["007", 1, -2.5, "f"], [8, 3]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    shapes = sw.read(tmp_path / "a.xlsx", sheet="wings")
    assert (shapes.ids, shapes.covariates["sex"].tolist()) == (("007", "8"), ["f", ""])
    assert_array_equal(shapes.points, [[1, -2.5], [np.nan] * 2])


def test_a_table_that_could_be_either_asks_for_the_kind(read):
    with pytest.raises(sw.InputError, match="--kind"):
        read(LONG)
    assert read(LONG, "closed").kind == "closed"
    assert read(LONG.replace("point", "Landmark")).kind == "landmarks"


def test_points_are_matched_by_number_or_name(read):
    for a, b, c in (("2", "9", "10"), ("nose", "eye", "chin")):
        text = f"id,lm,x,y\ns,{a},1,1\nt,{a},4,4\ns,{b},2,2\ns,{c},3,3\nu,{c},9,9\nt,{c},6,6\n"
        points = read(f"{text}u,{b},8,8\nu,{a},7,7\n").to_array()
        assert_array_equal(points[..., 0], [[1, 2, 3], [4, np.nan, 6], [7, 8, 9]])


def test_row_names_are_not_taken_for_ids(read):
    shapes = read('"specimen" "X (mm)" "pos_y" "age"\n"1" "a b" 1 2 30\n"2" "a b" 3 4 30\n', "open")
    assert (shapes.ids, shapes.covariates["age"].tolist()) == (("a b",), [30])


def test_short_outlines_leave_a_wide_row_unfilled(read):
    shapes = read("x0,y0,x1,y1,x2,y2\n0,0,1,1,2,0\n0,0,1,1,,\n", "open")
    assert shapes.counts.ravel().tolist() == [3, 2]


def test_numbered_columns_need_a_dimension_unless_they_are_centred(read):
    header = "Id," + ",".join(f"ProcCoord{i}" for i in range(1, 7))
    assert read(f"{header}\na,1,2,4,-1,-2,-4\n").dimension == 3
    with pytest.raises(sw.InputError, match="--dimension"):
        read(f"{header}\na,1,2,3,4,5,6\n")
    assert read(f"{header}\na,1,2,3,4,5,6\n", dimension=2).dimension == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LONG + "\n\nz,0,1,oops\n", "line 13: 'oops'"),
        (LONG + "z,0,1\n", "line 11: .* this row has 3"),
        (LONG + ",3,1,2\n", "line 11: This row has no ID"),
        (LONG + "007,1,1,2\n", "line 11: This shape already has"),
        (LONG + "007,3,1,2\n", "line 11: .* most shapes lack"),
        (LONG + 'z,0,1,"2\nz,1,3,4', "line 11: Check the quotation"),
        ("z,0,1,2\n" + LONG, "line 1: .* above the header"),
        (WIDE + "Total,1,2,3,4,5,6\n", "line 5: .* summary"),
        ('x,y\n987,"1,020"\n', "line 2: .* thousands"),
        ("x;y\n1.500;2,5\n", "line 2: .* one decimal mark"),
        ("x1,y1,x2\n1,2,3\n", "no column for y2"),
        ("1,5,6\n1,7,8\n2,5,7\n2,7,9\n", "Add a header"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_refused_with_its_line(read, text, message):
    with pytest.raises(sw.InputError, match=message):
        read(text, "landmarks")


def test_edge_pixels_row_by_row_are_not_an_outline(read):
    rows = ["shape,x,y"]
    for radius in (20, 22, 24):
        y, x = np.nonzero(np.abs(np.hypot(*np.mgrid[-30:30, -30:30]) - radius) < 0.5)
        rows += [f"r{radius},{a},{b}" for a, b in zip(x, y, strict=True)]
    with pytest.raises(sw.InputError, match="'r20' are not in order"):
        sw.ShapeModel().fit(read("\n".join(rows), "closed"))


def test_a_large_table_is_read_in_pieces_with_the_same_result(read, tmp_path):
    points = np.random.default_rng(0).normal(size=(700, 100, 2))
    sw.write(points, tmp_path / "a.csv")
    text = (tmp_path / "a.csv").read_text()
    assert_array_equal(read(text, "landmarks").to_array(), points)
    with pytest.raises(sw.InputError, match="line 70002: 'oops'"):
        read(text + "z,0,1,oops\n", "landmarks")


@pytest.mark.parametrize("end", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_regular_table_with_a_title_and_a_cell_of_two_lines(read, end, encoding):
    text = '\nA 5" tïtle "\n\n' + WIDE.replace("NA", '"N\nA"')
    shapes = read(text.replace("\n", end).encode(encoding))
    assert shapes.ids == ("007", "N\nA", "Müller")
    assert_array_equal(shapes.to_array(), POINTS)


@pytest.mark.parametrize("format", ["table", "wide"])
def test_covariates_named_like_the_columns_of_shapes_come_back(tmp_path, format):
    names = ("curve", "Point ID", "lm", "x", "pos_y", "x1", "kind", "age", "age_covariate")
    columns = {name: np.array([5, 7, 9]) + i for i, name in enumerate(names)}
    sw.write(sw.ShapeSet.from_arrays(POINTS, covariates=columns), tmp_path / "a.csv", format)
    back = sw.read(tmp_path / "a.csv", "landmarks")
    assert_array_equal(back.to_array(), POINTS)
    assert tuple(back.covariates) == names
    assert_array_equal(list(back.covariates.values()), list(columns.values()))


@pytest.mark.parametrize("interleaved", [False, True])
def test_a_part_for_each_shape_is_a_covariate(read, interleaved):
    rows = [(j, f"{part[0]},{part},{j},{j * j},{j}") for part in ("hip", "rib") for j in range(3)]
    lines = [line for _, line in (sorted(rows) if interleaved else rows)]
    shapes = read("\n".join(["id,part,x,y,time", *lines]), "open")
    assert {k: list(v) for k, v in shapes.covariates.items()} == {"part": ["hip", "rib"]}
    assert shapes.counts.tolist() == [[3], [3]]
