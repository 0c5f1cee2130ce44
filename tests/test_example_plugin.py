"""Installs the example package into a folder of its own, and uses it as a stranger would."""

import os
import subprocess
import sys

import pytest

import shapewright as sw
from support import ROOT, shapewright

BY_NAME = """
import numpy as np
import shapewright as sw
from shapewright import evaluation, testing

testing.check_representation("elliptic-fourier")
testing.check_cost("root-variance")

ellipse = np.exp(2j * np.pi * np.arange(40) / 40)[:, None].view(float) * [3, 1]
space = sw.ShapeModel(representation="elliptic-fourier").fit([ellipse, ellipse]).fitted_.space
expected = np.zeros((32, 2))
expected[0, 0], expected[16, 1] = np.array([3, 1]) / np.sqrt(10)
np.testing.assert_allclose(space.mean, expected.ravel(), atol=1e-9)

shapes, truth = sw.examples.as_outlines(sw.examples.ventricles(8))
model = sw.ShapeModel(representation="elliptic-fourier", cost="root-variance").fit(shapes)
assert evaluation.reconstruction_error(model, shapes) < 0.02
assert evaluation.landmark_error(model, shapes, truth[:, ::20]).mean < 1

saved = sw.load("out/model.npz")
assert saved.fitted_.method.representation.of_points.harmonics == 8
assert saved.fitted_.method.cost.name == "root-variance"
np.testing.assert_allclose(saved.transform(shapes), saved.scores_, atol=1e-3)
"""


def test_it_works_by_name_from_the_command_line_python_and_a_saved_model(tmp_path):
    site, package = tmp_path / "site", ROOT / "tutorials" / "fourier-plugin"
    pip = [
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--no-cache-dir",
        "--target",
    ]
    subprocess.run([sys.executable, *pip, site, package], check=True, capture_output=True)
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    installed = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": path}}

    listed = shapewright("plugins", **installed).stdout
    assert "elliptic-fourier  from shapewright-fourier 0.1.0" in listed

    sw.write(sw.examples.as_outlines(sw.examples.ventricles(8))[0], tmp_path / "shapes.csv")
    (tmp_path / "c.toml").write_text('representation = {name = "elliptic-fourier", harmonics = 8}')
    fit = "fit shapes.csv --kind closed --config c.toml --cost root-variance --no-report -o out"
    done = shapewright(*fit.split(), **installed)
    assert done.returncode == 0, done.stderr

    done = subprocess.run(
        [sys.executable, "-c", BY_NAME], capture_output=True, text=True, **installed
    )
    assert done.returncode == 0, done.stderr

    with pytest.raises(sw.StrategyError, match=r"needs a plugin .* 'elliptic-fourier'"):
        sw.load(tmp_path / "out" / "model.npz")
