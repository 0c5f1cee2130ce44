"""Reading, writing and converting files."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import measure, measure_command
from ktch.io import read_tps
from PIL import Image

import shapewright as sw


def landmarks(n, p=68):
    rng = np.random.default_rng(0)
    points = rng.uniform(100, 900, (p, 2)) + rng.normal(0, 5, (n, p, 2))
    return sw.ShapeSet.from_arrays(points.round(5), ids=[f"s{i}" for i in range(n)])


def draw_masks(folder, n, side, style):
    """Forty blobs, repeated: as 8-bit or 1-bit PNG, or with soft edges."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    y, x = np.mgrid[:side, :side] - side / 2
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    for i in range(n):
        if i >= 40:
            (folder / f"m{i}.png").write_bytes((folder / f"m{i % 40}.png").read_bytes())
            continue
        waves = sum(rng.normal(0, 0.02) * np.cos(k * angle + rng.uniform(0, 7)) for k in (2, 3, 5))
        depth = side * (0.33 + waves) - radius
        grey = (255 * ((depth + 0.5).clip(0, 1) if style == "soft" else depth > 0)).astype("u1")
        Image.fromarray(grey > 0 if style == "1-bit" else grey).save(folder / f"m{i}.png")


def decode(folder):
    for path in folder.iterdir():
        with Image.open(path) as image:
            np.asarray(image)


def text_files(folder, n):
    shapes, size = landmarks(n), f"{n:,} × 68"
    tps, long, wide = folder / "a.tps", folder / "long.csv", folder / "wide.csv"
    measure(f"write TPS, {size}", partial(sw.write, shapes, tps))
    measure(f"read TPS, {size}", partial(sw.read, tps), "ktch", partial(read_tps, tps))
    for layout, path, format in (("long", long, None), ("wide", wide, "wide")):
        sw.write(shapes, path, format)
        measure(
            f"write a {layout} table, {size}",
            partial(sw.write, shapes, path, format),
            "pandas",
            partial(pd.read_csv(path).to_csv, folder / "peer.csv", index=False),
        )
        ours = partial(sw.read, path, "landmarks")
        measure(f"read a {layout} table, {size}", ours, "pandas", partial(pd.read_csv, path))
    table = {"shape": shapes.ids[::-1], "group": ["a", "b"] * (n // 2), "age": np.arange(n)}
    sw.write_table(table, folder / "covariates.csv")
    measure(
        f"join covariates, {n:,}", partial(sw.join_covariates, shapes, folder / "covariates.csv")
    )
    measure_command(f"convert TPS to CSV, {size}", "convert", tps, "-o", folder / "out.csv")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text_files(folder, 1_000)
        text_files(folder, 10_000)
        points = np.random.default_rng(0).normal(size=(10_000, 256, 2))
        measure("write 2.56 million rows", partial(sw.write, points, folder / "big.csv"))
        cases = [(1000, 512, style) for style in ("8-bit", "1-bit", "soft")]
        for n, side, style in [*cases, (100, 1600, "8-bit")]:
            masks = folder / f"{side}-{style}"
            draw_masks(masks, n, side, style)
            job = f"trace {n:,} masks of {side} × {side}, {style}"
            measure(job, partial(sw.read, masks), "decoding alone", partial(decode, masks))
        masks = folder / "512-8-bit"
        measure("write 100 masks", partial(sw.write, sw.read(masks)[:100], folder / "drawn"))
        measure_command("convert 1,000 masks to CSV", "convert", masks, "-o", folder / "out.csv")
        model = folder / "model.npz"
        sw.ShapeModel().fit(landmarks(200)).save(model)
        for n in (1_000, 10_000):
            measure_command(f"sample {n:,} × 68", "sample", model, "-n", n, "-o", folder / "s.csv")


if __name__ == "__main__":
    main()
