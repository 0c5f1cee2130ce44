"""From files to a model and back, through the command line."""

import numpy as np
import pandas as pd
from typer.testing import CliRunner

import shapewright as sw
from shapewright._cli import app
from support import shapewright


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_masks_to_a_model_and_its_samples_back_to_scores(tmp_path):
    outlines, _ = sw.examples.as_outlines(sw.examples.ventricles(6))
    sw.write(outlines, tmp_path / "a.tps")
    run("convert", tmp_path / "a.tps", "-o", tmp_path / "masks")
    run("fit", tmp_path / "masks", "-o", tmp_path / "out", "--no-report")
    assert tuple(pd.read_csv(tmp_path / "out/scores.csv")["shape"]) == outlines.ids
    model, scores = tmp_path / "out/model.npz", []
    for name in ("s.csv", "s.tps"):  # one in the model's frame, and one with y the other way
        run("sample", model, "-n", 3, "-o", tmp_path / name)
        run("score", model, tmp_path / name, "-o", tmp_path / "scores.csv")
        scores.append(pd.read_csv(tmp_path / "scores.csv")["PC1"])
    np.testing.assert_allclose(*scores, atol=1e-6)
    np.testing.assert_array_equal(
        sw.read(tmp_path / "s.tps").points * [1, -1], sw.read(tmp_path / "s.csv", "closed").points
    )


def test_samples_keep_the_parts_of_the_model(tmp_path):
    points = sw.examples.worms().to_array()
    model = sw.ShapeModel().fit(sw.ShapeSet.from_arrays(points, parts=[(5, "open"), (7, "closed")]))
    model.save(tmp_path / "m.npz")
    run("sample", tmp_path / "m.npz", "-n", 4, "--mixture", "-o", tmp_path / "s.csv")
    back = sw.read(tmp_path / "s.csv")
    assert (back.kind, back.part_kinds) == ("landmarks", ("open", "closed"))
    np.testing.assert_allclose(back.to_array(), model.sample(4, 0, mixture=True), atol=1e-12)


def test_convert_does_not_overwrite_its_input(tmp_path):
    (tmp_path / "a.tps").write_text(text := "LM=1\n1 2\nIMAGE=a.jpg\n")
    result = shapewright("convert", tmp_path / "a.tps", "-o", tmp_path / "a.tps")
    assert (result.returncode, (tmp_path / "a.tps").read_text()) == (1, text)
    assert result.stderr.startswith("Error:")
