import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import LineCollection, PathCollection

import shapewright as sw
from shapewright import plots
from shapewright._report.notebook import shapes_html

AWKWARD = r"$\oops$ <b>"
PLOTS = {
    "shapes": lambda s, m, ax: plots.shapes(s, ax, colour="group"),
    "samples": lambda s, m, ax: plots.shapes(m.sample(3, 0), ax, like=m),
    "aligned": lambda s, m, ax: plots.aligned(m, ax, colour="size"),
    "modes": lambda s, m, ax: plots.modes(m, ax),
    "scree": lambda s, m, ax: plots.scree(m, ax),
    "morphospace": lambda s, m, ax: plots.morphospace(m, ax, colour="group"),
    "correspondence": lambda s, m, ax: plots.correspondence(m, ax),
    "differences": lambda s, m, ax: plots.differences(m, m.mean_, s[0].points, ax),
    "grid": lambda s, m, ax: plots.deformation_grid(m, m.mean_, s[0].points, ax),
    "departures": lambda s, m, ax: plots.departures(m, m.inspect(), s.ids[0], ax),
}


def fitted(dimension=2, **fields):
    points = sw.examples.worms(8).to_array()
    points = np.dstack([points, np.square(points[..., :1]) / 100]) if dimension == 3 else points
    ids, groups = [f"{AWKWARD}{i}" for i in range(8)], {"group": [AWKWARD, "_b"] * 4}
    shapes = sw.ShapeSet.from_arrays(points, ids=ids, covariates=groups, **fields)
    return shapes, sw.ShapeModel(n_modes=3).fit(shapes)


def segments(ax):
    found = [c for c in ax.collections if isinstance(c, LineCollection)]
    return [line for collection in found for line in collection.get_segments()]


@pytest.fixture(autouse=True)
def _close():
    yield
    plt.close("all")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dimension", [2, 3])
@pytest.mark.parametrize("name", PLOTS)
def test_plots_render_any_text_and_use_the_axes_given(name, dimension):
    shapes, model = fitted(dimension, links=((0, 6),) if dimension == 3 else ())
    ax = PLOTS[name](shapes, model, None)
    ax.figure.canvas.draw()
    assert np.ptp(ax.figure.canvas.buffer_rgba()) > 100
    given = plt.subplots()[1]
    assert PLOTS[name](shapes, model, given) is given
    assert given.has_data()


@pytest.mark.parametrize("name", sorted(PLOTS.keys() - {"scree"}))
def test_y_down_turns_shapes_over(name):
    def turning(y):
        ax = PLOTS[name](*fitted(parts=[(12, "closed")], y=y), None)
        lines = [line for line in segments(ax) if len(line) <= 13][:12]
        z = np.concatenate(lines[: 12 if len(lines[0]) == 2 else 1]) @ [1, 1j]
        return np.sign((z[:-1].conj() * z[1:]).imag.sum()) * (-1 if ax.yaxis_inverted() else 1)

    assert (turning("up"), turning("down")) == (1, -1)


def test_parts_and_links_are_joined_as_they_say():
    shapes, _ = fitted(parts=[(5, "closed"), (4, "open"), (3, "landmarks")], links=((9, 11),))
    assert [len(line) for line in segments(plots.shapes(shapes[:1]))] == [6, 4, 2]


def test_the_numbers_drawn_are_the_models():
    shapes, model = fitted(parts=[(12, "closed")])
    ax = plots.morphospace(model, modes=(3, 1), colour="group")
    dots = [c for c in ax.collections if isinstance(c, PathCollection)][-1]
    assert np.allclose(dots.get_offsets(), model.scores_[:, [2, 0]])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [AWKWARD, "_b"]
    heights = [bar.get_height() for bar in plots.scree(model).patches]
    assert np.allclose(heights, 100 * model.explained_variance_ratio_)
    last = segments(plots.modes(model, modes=[2], deviations=3))[-1][:12]
    expected = model.inverse_transform([0, 3 * model.eigenvalues_[1] ** 0.5])[0]
    assert np.allclose(last - last.mean(axis=0), expected)
    moved = shapes[0].points @ [[0, 2], [-2, 0]] + 7
    assert np.abs(plots.differences(model, shapes[0].points, moved).collections[-1].U).max() < 1e-9


def test_a_shear_keeps_the_grid_straight():
    _, model = fitted()
    for line in segments(
        plots.deformation_grid(model, model.mean_, model.mean_ @ [[1, 0], [1, 1]])
    ):
        assert np.abs(np.diff(line, 2, axis=0)).max() < 1e-8


def test_evaluation_curves():
    results = {AWKWARD: sw.evaluation.evaluate(sw.ShapeModel(), sw.examples.worms(8))}
    axes = plots.evaluation_curves(results)
    assert np.allclose(axes[0].lines[0].get_ydata(), results[AWKWARD].compactness.mean)


def test_mistakes_are_explained():
    _, model = fitted()
    with pytest.raises(sw.InputError, match="Did you mean 'group'"):
        plots.morphospace(model, colour="grup")
    with pytest.raises(sw.InputError, match="keeps 3 modes"):
        plots.modes(model, modes=[4])
    with pytest.raises(sw.InputError, match="No shape has the ID 'x'"):
        plots.correspondence(model, ids=["x"])


def test_a_notebook_shows_pictures_and_ids_as_text():
    shapes, model = fitted()
    assert model._repr_html_().count("<svg") == 4
    assert sw.ShapeModel()._repr_html_() is None
    for html in shapes_html(shapes), model.inspect()._repr_html_():
        assert "&lt;b&gt;" in html
        assert "<b>" not in html
