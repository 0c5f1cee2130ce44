import contourpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import shapewright as sw
from shapewright_plugins.formats.tracing import area, trace

Y, X = np.mgrid[:80, :120]


def disc(x=45, y=35, radius=25):
    return np.hypot(X - x, Y - y) < radius


@pytest.fixture
def read(tmp_path):
    def read(image, name="a.png", **options):
        if isinstance(image, np.ndarray):
            image = Image.fromarray(image.astype(np.uint8) if image.dtype == int else image)
        image.save(tmp_path / name)
        return sw.read(tmp_path / name, **options)

    return read


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9)))
def test_tracing_gives_the_rings_of_contourpy(inside):
    points, starts, areas = trace(sw.Source(None), inside)
    # Just above a half, contourpy too parts pixels that touch at a corner.
    theirs = contourpy.contour_generator(z=np.pad(inside, 1).astype(float)).lines(0.5 + 1e-9)
    theirs = [ring[:-1].round(3) - 1 for ring in theirs]
    ours = np.split(points, starts[1:])[:-1]

    def described(rings):
        return sorted((sorted(ring.tolist()), abs(area(ring))) for ring in rings)

    assert described(ours) == described(theirs)
    assert areas.sum() == inside.sum()


def test_x_is_the_column_and_y_the_row(read):
    mask = np.zeros((10, 30), bool)
    mask[2:8, 4:7] = mask[6:8, 4:25] = True
    shapes = read(mask)
    assert (shapes.kind, shapes.y, shapes.ids) == ("closed", "down", ("a",))
    assert_array_equal([shapes.points.min(0), shapes.points.max(0)], [[3.5, 1.5], [24.5, 7.5]])
    assert_array_equal(read(mask, spacing="2,0.5").points, shapes.points * [2, 0.5])


def test_a_speck_a_corner_pixel_and_a_hole_change_nothing(read):
    clean = np.zeros((80, 120), bool)
    clean[:40, 10:50] = True  # at the border, too
    dirty = clean.copy()
    dirty[70, 100] = dirty[40, 50] = True
    dirty[15:22, 20:27] = False
    assert_array_equal(read(dirty).points, read(clean).points)
    assert area(read(dirty).points) == 1600 - 0.5


def painted(inside, outside):
    return Image.fromarray(np.where(disc()[..., None], inside, outside).astype(np.uint8))


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("a.png", disc() * 1),
        ("a.bmp", ~disc() * 255),
        ("a.tif", (disc() * 40000).astype(np.uint16)),
        ("a.tif", disc().astype(np.float32)),
        ("a.png", painted([255, 0, 0], [255, 255, 255])),
        ("a.gif", painted([0, 0, 200], [0, 0, 0]).quantize()),
        ("a.png", painted([0, 0, 0, 255], [0, 0, 0, 0])),
        ("a.png", painted([9, 9, 9, 255], [200, 200, 200, 255])),
    ],
)
def test_every_way_of_saving_gives_one_outline(read, name, image):
    assert_array_equal(read(image, name).points, read(disc(), "plain.png").points)


@pytest.mark.parametrize(("name", "tolerance"), [("a.png", 0.1), ("a.jpg", 0.25)])
def test_soft_edges_are_placed_between_pixels(read, name, tolerance):
    grey = 255 * (25.8 - np.hypot(X - 45, Y - 35)).clip(0, 1)
    radii = np.linalg.norm(read(grey.astype(np.uint8), name).points - [45, 35], axis=1)
    assert_allclose(radii, 25.3, atol=tolerance)


def test_a_large_hole_is_an_outline_only_if_every_mask_has_one(read, tmp_path):
    for radius in (14, 16):
        read(disc() & ~disc(radius=radius), f"wall{radius}.png")
    walls = sw.read(tmp_path)
    assert walls.part_names == ("outer", "inner")
    assert area(walls[1].split()[1]) == disc(radius=16).sum() - 0.5
    assert len(sw.read(tmp_path, holes=False).part_kinds) == 1
    read(disc(), "solid.png")
    assert len(sw.read(tmp_path).part_kinds) == 1
    assert "large hole is left out" in sw.read(tmp_path).notes[0]


def test_several_objects_or_labels_need_a_choice(read):
    small = disc(95, 40, 18)
    labels = disc() * 1 + small * 7
    for image, message in ((labels > 0, "2 objects of like size"), (labels, "labels '1', '7'")):
        with pytest.raises(sw.InputError, match=message):
            read(image)
        assert read(image, label="all").ids == ("a_1", "a_2")
    assert_array_equal(read(labels > 0, label="largest").points, read(disc()).points)
    assert_array_equal(read(labels, label=7).points, read(small).points)
    assert read(labels, label=[7, 1]).part_names == ("7", "1")
    with pytest.raises(sw.InputError, match="No pixel has the label 3"):
        read(labels, label=3)


def test_blanks_and_photographs_are_refused(read):
    with pytest.raises(sw.InputError, match="blank"):
        read(X * 0)
    with pytest.raises(sw.InputError, match="too many greys"):
        read(X + Y)


def test_a_nifti_slice_brings_its_spacing(read, tmp_path):
    nibabel = pytest.importorskip("nibabel")
    path, frame = tmp_path / "slice.nii.gz", np.diag([0.5, 2, 3, 1])
    nibabel.Nifti1Image(disc().T[..., None].astype(np.uint8), frame).to_filename(path)
    shapes = sw.read(path)
    assert shapes.ids == ("slice",)
    assert_array_equal(shapes.points, read(disc()).points * [0.5, 2])
    nibabel.Nifti1Image(np.ones((3, 3, 3), np.uint8), frame).to_filename(path)
    with pytest.raises(sw.InputError, match="volume"):
        sw.read(path)


def test_a_traced_mask_is_drawn_again_pixel_for_pixel(read, tmp_path):
    wall = disc() & ~disc(radius=15)
    sw.write(read(wall), tmp_path / "again.png")
    drawn = np.asarray(Image.open(tmp_path / "again.png"))
    assert_array_equal(np.argwhere(drawn), np.argwhere(wall))


def test_ids_cannot_steer_the_names_of_masks_and_come_back(tmp_path):
    ids = ["../x", str(tmp_path / "x"), "..", "=1+1", "CON", "a/b", "a_b", "é" * 300]
    shapes = sw.ShapeSet.from_arrays([[[0, 0], [0.2, 0], [0, 0.1]]] * len(ids), "closed", ids)
    sw.write(shapes, tmp_path / "out")
    assert {path.parent for path in tmp_path.rglob("*.png")} == {tmp_path / "out"}
    back = sw.read(tmp_path / "out")
    assert sorted(back.ids) == sorted(ids)
    assert_allclose([back.points.min(0), back.points.max(0)], [[0, -0.1], [0.2, 0]], atol=1e-3)
