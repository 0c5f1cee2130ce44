import pytest

import shapewright as sw
from shapewright._config import configured_model
from shapewright_plugins.costs import DescriptionLength, Determinant
from shapewright_plugins.guides import Tangents
from shapewright_plugins.representations import Chords
from support import shapewright

NESTED = """
method = "invariant-mdl"
inner-product = "standard"
n-modes = 3

[cost]
name = "mdl"
cutoff = 1e-4

[representation]
n-points = 32
points = { name = "chords", keep-size = false }
guides = ["curvature", { name = "tangents", weight = 0.5 }]
"""


def written(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "model.toml").write_text(text, encoding, newline="\r\n")
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_nested_tables_change_only_what_they_name(tmp_path, encoding):
    model = configured_model(written(tmp_path, NESTED, encoding))
    method = model.method_for("closed")
    assert (model.n_modes, method.inner_product.name) == (3, "standard")
    assert method.cost == DescriptionLength(1e-4)
    assert method.representation.points == Chords(keep_size=False)
    assert method.representation.guides[1] == Tangents(weight=0.5)
    assert (method.representation.n_points, method.representation.spans) == (32, 8)


@pytest.mark.parametrize(
    ("name", "cost"), [("mdl", DescriptionLength(1e-4)), ("determinant", Determinant())]
)
def test_the_command_line_overrides_the_file(tmp_path, name, cost):
    assert configured_model(written(tmp_path, NESTED), cost=name).method_for("open").cost == cost


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('methd = "arc-length"', "model.toml: .* Did you mean 'method'"),
        ('method = "elastic"', "model.toml: .* Did you mean 'elastic-mdl'"),
        ('optimizer = "lbfgs"', "Did you mean 'optimiser'"),
        ('cost = "MDL"', "model.toml: .* Did you mean 'mdl'"),
        ("[cost]\ncutof = 1", "Did you mean 'cutoff'"),
        ('[cost]\nname = "mdl"\ncutoff = "small"', "model.toml: .* must be a number above 0"),
        ('[representation]\nguides = ["tangent"]', "Did you mean 'tangents'"),
        ('[representation.start]\nname = "elastic"\nreech = 1', "Did you mean 'reach'"),
        ('mirror = "no"', "true or false"),
        ("n_modes = -1", "n_modes must be"),
        ("[method]\nname = 1", "must be a name"),
        ("cost = mdl", "model.toml as TOML.*line 1"),
    ],
)
def test_a_mistake_gets_the_nearest_right_name(tmp_path, text, message):
    with pytest.raises(sw.ShapewrightError, match=message):
        configured_model(written(tmp_path, text)).method_for("closed")


def test_fit_uses_the_file(tmp_path):
    sw.write(sw.examples.worms(), tmp_path / "worms.csv")
    config = written(tmp_path, 'n-modes = 2\n[representation]\nname = "chords"\nkeep-size = false')
    arguments = ["fit", "worms.csv", "--kind", "landmarks", "--no-report", "-o", "out", "--config"]
    done = shapewright(*arguments, config, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    model = sw.load(tmp_path / "out" / "model.npz")
    assert (model.n_modes_, model.fitted_.method.representation) == (2, Chords(keep_size=False))
