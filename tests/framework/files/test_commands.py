"""From files to a model and back, through the command line."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import shapewright as sw
from shapewright._cli import app
from support import shapewright


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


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


def test_a_file_in_an_input_folder_is_not_overwritten(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.tps").write_text(text := "LM=1\n1 2\n")
    with pytest.raises(sw.InputError, match="also an input"):
        run("convert", tmp_path, "-o", tmp_path / "a.tps")
    assert (tmp_path / "a.tps").read_text() == text
    for _ in range(2):  # a table there is passed over, so it can be replaced
        run("convert", tmp_path, "-o", tmp_path / "all.csv")


def test_two_outputs_do_not_share_a_file(tmp_path):
    with pytest.raises(sw.InputError, match="two outputs"):
        run("score", "m.npz", "a.tps", "-o", tmp_path / "s.csv", "--plausible", tmp_path / "s.csv")


def test_every_output_of_a_two_walled_model_can_be_scored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outer = sw.examples.ventricles(6).to_array()
    inner = (outer + outer.mean(axis=1, keepdims=True)) / 2
    parts = [(outer.shape[1], "closed")] * 2
    sw.write(sw.ShapeSet.from_arrays(np.hstack([outer, inner]), "closed", parts=parts), "a.tps")
    run("fit", "a.tps", "-o", "out", "--no-report")
    run("score", "out/model.npz", "a.tps", "-o", "s.csv", "--plausible", "p.tps")
    run("regress", "out/model.npz", "size", "-o", "test")
    for name in ("p.tps", "test/predicted.csv", "out/correspondence.csv"):
        assert sw.read(name).part_kinds == ("closed", "closed")
        run("score", "out/model.npz", name, "-o", "s.csv")
    found, fitted = (pd.read_csv(name)["PC1"] for name in ("s.csv", "out/scores.csv"))
    np.testing.assert_allclose(found, fitted, atol=0.05 * fitted.std())


def test_scores_give_back_a_covariate_that_shares_a_name_with_their_columns(tmp_path):
    own = {"p": np.arange(8.0), "size": np.arange(8.0) ** 2}
    shapes = sw.ShapeSet.from_arrays(sw.examples.hands(8).to_array(), covariates=own)
    sw.write(shapes, tmp_path / "a.csv")
    run("fit", tmp_path / "a.csv", "--kind", "landmarks", "-o", tmp_path / "out", "--no-report")
    back = sw.join_covariates(shapes.replace(covariates={}), tmp_path / "out/scores.csv")
    for name, values in own.items():
        np.testing.assert_array_equal(back.covariates[name], values)


def test_a_set_that_is_mirrored_throughout_hints_at_y(tmp_path):
    points = sw.examples.hands().to_array()
    sw.ShapeModel().fit(points).save(tmp_path / "m.npz")
    for sign in (1, -1):
        sw.write(points * [1, sign], tmp_path / "a.csv")
        said = run("score", tmp_path / "m.npz", tmp_path / "a.csv", "-o", tmp_path / "s.csv")
        assert ("--y down" in said) == (sign < 0)


def test_convert_says_that_anchors_are_left_behind(tmp_path):
    shapes = sw.examples.ventricles(3)
    sw.write(shapes, outlines := tmp_path / "a.csv")
    marks = sw.ShapeSet.from_arrays(shapes.to_array()[:, :1], ids=shapes.ids)
    sw.write(marks, anchors := tmp_path / "b.csv")
    options = "--kind", "closed", "--anchors", anchors, "-o", tmp_path / "c.tps"
    assert "anchors are not written" in run("convert", outlines, *options)
