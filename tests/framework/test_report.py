import re
import shutil

import numpy as np
import pytest

import shapewright as sw
from shapewright._config import configured_model
from shapewright._report.settings import settings_toml

MARKUP = [
    "</script><script>window.ran=1</script>",
    '<img src=x onerror="window.ran=1">',
    "{{é}}<!--",
]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("there is no chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, tmp_path):
    """Open a model's report offline. It must raise no error and ask for nothing else."""
    page, faults, path = browser.new_page(offline=True), [], tmp_path / "report.html"
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda asked: asked.url == path.as_uri() or faults.append(asked.url))

    def open_report(model):
        model.report(path)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not faults


def drawn(page, selector):
    """Return the first line of a drawn shape, with y up."""
    path = page.locator(selector).first.get_attribute("d")
    return np.array(re.findall(r"-?\d+\.\d+", path), float).reshape(-1, 2) * [1, -1]


def gap(first, second):
    return sw.geometry.procrustes_distances(first[None], second[None])[0, 0]


def test_pointing_shows_a_specimen_and_markup_stays_text(opened):
    shapes = sw.examples.hands(20)
    points, ids = np.array(shapes.to_array()), MARKUP + list(shapes.ids[3:])
    points[0, :, 0] *= -1
    points[1, 7] = np.nan
    points[5] = points[2]
    groups = {MARKUP[1]: [MARKUP[0], "b"] * 10}
    shapes = sw.ShapeSet.from_arrays(points, ids=ids, parts=shapes[0].parts, covariates=groups)
    model = sw.ShapeModel().fit(shapes)
    page = opened(model)
    look = page.inner_text("#look")
    assert all(text in look for text in [*MARKUP, "Mirrored", "Estimated", "Duplicates"])
    assert MARKUP[0] in page.inner_text("#legend")
    places = np.array(page.evaluate("places"))
    assert np.corrcoef(places[:, 0], model.scores_[:, 0])[0, 1] > 0.9999
    assert np.corrcoef(places[:, 1], model.scores_[:, 1])[0, 1] < -0.9999
    for row in 0, 1, 9:
        page.hover("#dots", position=dict(zip("xy", places[row], strict=True)))
        assert page.inner_text("#specimen-id") == ids[row]
        assert gap(drawn(page, ".own"), model.fitted_.correspondence.same_handed[row]) < 1e-3
    page.fill("#find", "d12")
    assert page.inner_text("#specimen-id") == "hand12"
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]


def test_the_slider_follows_a_chord_model_off_the_straight_line(opened):
    model = sw.ShapeModel(representation="chords", n_modes=3).fit(sw.examples.worms())
    page, deviations = opened(model), model.fitted_.space.deviations
    for k, stop in (0, -2.75), (1, 0.25), (1, 2):
        page.locator("#modes input").nth(k).fill(str(stop))
        expected = model.inverse_transform(stop * np.diag(deviations)[k])[0]
        assert gap(drawn(page, f"#modes figure:nth-child({k + 1}) .moved")[:12], expected) < 1e-3
    end = model.inverse_transform([0, 3 * deviations[1]])[0]
    assert gap(model.mean_ + (end - model.mean_) * 2 / 3, expected) > 0.01
    assert str(sw.invariants(model).chords[0]) in page.inner_text("#invariants")


def test_outlines_from_images_are_the_right_way_up(opened):
    outlines = sw.examples.as_outlines(sw.examples.ventricles(8), turned=False)[0]
    model = sw.ShapeModel().fit(outlines.replace(y="down"))
    page = opened(model)
    assert gap(drawn(page, "#mean path")[:-1], model.mean_ * [1, -1]) < 1e-3
    colours = page.locator("#matches svg").evaluate_all(
        "all => all.map(svg => [...svg.children].map(path => path.getAttribute('stroke')))"
    )
    assert len(colours) == 8
    assert len(set(colours[0])) > 50
    assert colours[0] == colours[7]


def test_solids_turn_when_dragged(opened):
    points = np.random.default_rng(0).normal(np.eye(6, 3), 0.05, (9, 6, 3))
    page = opened(sw.ShapeModel().fit(points))
    before = drawn(page, "#mean path")
    page.drag_and_drop("#mean", "#mean", target_position={"x": 20, "y": 20})
    assert np.abs(drawn(page, "#mean path") - before).max() > 10


def test_a_model_with_no_modes(opened):
    page = opened(sw.ShapeModel().fit(sw.examples.worms().to_array()[[0, 0]]))
    assert "no modes" in page.inner_text("#modes")


def test_ten_thousand_shapes_stay_under_five_megabytes(opened, tmp_path):
    rng = np.random.default_rng(0)
    points = rng.normal(sw.examples.ventricles(100).to_array()[:, ::2], 0.5, (100, 100, 100, 2))
    ids = [f"a fairly long name for the specimen {i}" for i in range(10_000)]
    columns = {f"measure {i}": rng.random(10_000) for i in range(30)}
    shapes = sw.ShapeSet.from_arrays(
        np.vstack(points), ids=ids, parts=[(100, "closed")], covariates=columns
    )
    page = opened(sw.ShapeModel().fit(shapes))
    assert (tmp_path / "report.html").stat().st_size < 5e6
    assert page.evaluate("document.querySelectorAll('*').length") < 5000
    page.fill("#find", ids[-1])
    kept = page.evaluate("specimens.kept")
    assert gap(drawn(page, ".own")[:-1], shapes[-1].points[kept]) < 0.01


@pytest.mark.parametrize(
    ("options", "outlines"),
    [
        ({"method": "chord-model", "n_modes": 2, "optimiser": "lbfgs"}, False),
        ({"cost": {"name": "mdl", "cutoff": 1e-5}, "mirror": False}, False),
        ({"representation": {"spans": 8, "rounds": 0}, "n_modes": 0.9}, True),
    ],
)
def test_the_settings_repeat_the_run(options, outlines, tmp_path):
    shapes = sw.examples.worms(6)
    shapes = sw.examples.as_outlines(shapes)[0] if outlines else shapes
    model = sw.ShapeModel(**options).fit(shapes)
    (tmp_path / "settings.toml").write_text(settings_toml(model))
    again = configured_model(tmp_path / "settings.toml").fit(shapes)
    assert again.fitted_.method.describe() == model.fitted_.method.describe()
    assert again.mirror == model.mirror
    assert np.array_equal(again.scores_, model.scores_)
