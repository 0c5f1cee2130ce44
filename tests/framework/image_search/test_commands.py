"""`fit --images` and `locate`, and the image files that they read."""

import shutil
import struct
import zlib

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

import shapewright as sw
from shapewright._cli import app
from shapewright._image_search.files import read_image
from shapewright.geometry import filled
from support import shapewright


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


@pytest.fixture(scope="module")
def folder(tmp_path_factory, worms):
    """Images of several formats and their masks, and a model that was fitted to them."""
    folder = tmp_path_factory.mktemp("search")
    for name in ("images", "masks", "new"):
        (folder / name).mkdir()
    for i, (image, shape) in enumerate(zip(*worms, strict=True)):
        pixels = (image, image.astype(np.uint16) * 200, np.dstack([image] * 3))[i % 3]
        if i < 10:
            Image.fromarray(pixels).save(folder / "images" / f"{shape.id}.{('png', 'TIF')[i % 2]}")
            Image.fromarray(filled([shape.points], image.shape)).save(
                folder / "masks" / f"{shape.id}.png"
            )
        elif i > 16:
            Image.fromarray(pixels).save(folder / "new" / f"{shape.id}.png")
    run("fit", folder / "masks", "--images", folder / "images", "-o", folder, "--no-report")
    return folder


def test_images_and_masks_are_enough(folder, worms, tmp_path):
    done = shapewright("locate", folder / "model.npz", folder / "new", "-o", tmp_path)
    assert "3 of 3" in done.stdout, done.stderr
    table, points = pd.read_csv(tmp_path / "locations.csv"), pd.read_csv(tmp_path / "points.csv")
    assert list(table)[:8] == ["shape", "confidence", "x", "y", "size", "angle", "mirrored", "PC1"]
    assert list(points) == ["shape", "point", "x", "y"]
    for shape in worms[1][17:]:
        found = points[points["shape"] == shape.id][["x", "y"]]
        assert sw.geometry.nearest_places(shape.points, found, True)[1].mean() < 0.4
        mask = np.asarray(Image.open(tmp_path / "masks" / f"{shape.id}.png")) > 0
        truth = filled([shape.points], mask.shape)
        assert (mask & truth).sum() > 0.88 * (mask | truth).sum()
        overlay = np.asarray(Image.open(tmp_path / "overlays" / f"{shape.id}.png"))
        x, y = ((found.to_numpy() + 0.5) * len(overlay) / len(mask)).astype(int).T
        assert (overlay[y, x] == (0, 220, 255)).all()


def test_the_model_still_scores_and_samples(folder, tmp_path):
    run("score", folder / "model.npz", folder / "masks", "-o", tmp_path / "scores.csv")
    run("sample", folder / "model.npz", "-n", 3, "-o", tmp_path / "samples.csv")
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 10
    assert pd.read_csv(tmp_path / "samples.csv")["shape"].nunique() == 3


def test_tracking_follows_frames_in_order_and_names_an_empty_one(folder, worms, tmp_path):
    for frame in (8, 9, 10):
        Image.fromarray(np.roll(worms[0][17], 2 * (frame - 8), 1)).save(tmp_path / f"f{frame}.png")
    Image.new("L", (40, 40)).save(tmp_path / "f11.png")
    first = worms[1][17:18].replace(ids=("f8.png",), corresponding=False)
    sw.write(first, tmp_path / "start.csv")
    options = "--track", "--start", tmp_path / "start.csv", "--no-pictures"
    said = run("locate", folder / "model.npz", tmp_path, "-o", tmp_path / "out", *options)
    table = pd.read_csv(tmp_path / "out" / "locations.csv")
    assert table["shape"].tolist() == ["f8", "f9", "f10", "f11"]
    assert np.diff(table.x[:3]) == pytest.approx(2, abs=0.5)
    assert "absent or misplaced in 'f11'" in said


def test_images_of_one_name_keep_their_own_results(folder, tmp_path):
    shutil.copy(folder / "new" / "worm18.png", tmp_path / "worm17.png")
    images = folder / "new" / "worm17.png", tmp_path / "worm17.png"
    run("locate", folder / "model.npz", *images, "-o", tmp_path / "out")
    assert len(list((tmp_path / "out" / "overlays").iterdir())) == 2


def test_results_do_not_replace_the_masks_that_were_learnt_from(folder, tmp_path):
    shutil.copytree(folder / "masks", tmp_path / "masks")
    before = (tmp_path / "masks" / "worm00.png").read_bytes()
    with pytest.raises(sw.InputError, match=r"worm00\.png"):
        run("locate", folder / "model.npz", folder / "images" / "worm00.png", "-o", tmp_path)
    assert (tmp_path / "masks" / "worm00.png").read_bytes() == before
    for _ in range(2):
        run("locate", folder / "model.npz", folder / "new" / "worm17.png", "-o", tmp_path)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "no image for shape 'worm02'"),
        (lambda path: Image.new("L", (224, 112)).save(path), "worm02.png is 224 × 112 pixels"),
        (lambda path: path.write_bytes(path.read_bytes()[:900]), "worm02.png: It is damaged"),
        (lambda path: shutil.copy(path, path.with_suffix(".jpg")), "'worm02' has several images"),
    ],
)
def test_a_faulty_image_is_named_and_nothing_is_written(folder, tmp_path, spoil, message):
    spoil(shutil.copytree(folder / "images", tmp_path / "images") / "worm02.png")
    with pytest.raises(sw.InputError, match=message):
        run("fit", folder / "masks", "--images", tmp_path / "images", "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("channels", [3, 4])
def test_sixteen_bit_colour_keeps_all_its_bits(tmp_path, channels):
    pixels = np.random.default_rng(0).integers(4096, size=(9, 12, channels)).astype(">u2")
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", 12, 9, 16, {3: 2, 4: 6}[channels], 0, 0, 0),
        b"IDAT" + zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels)),
        b"IEND",
    )
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    (tmp_path / "deep.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    assert np.array_equal(read_image(tmp_path / "deep.png"), pixels)
