import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import shapewright as sw
from shapewright._statistics import regression
from shapewright._statistics.permutation import holm, permuted
from support import SHARED, needs_shared, shapewright


@pytest.fixture(scope="module")
def model():
    shapes = sw.examples.worms(60)
    bend = np.array(["left", "none", "right"])[
        np.digitize(shapes.covariates["curvature"], [-0.4, 0.4])
    ]
    more = {"bend": bend, "batch": np.tile(["a", "b"], 30)}
    return sw.ShapeModel().fit(shapes.replace(covariates={**shapes.covariates, **more}))


@needs_shared
def test_geomorphs_table_for_plethodon():
    folder = SHARED / "data/plethodon"
    model = sw.ShapeModel().fit(sw.read(folder / "points.csv", kind="landmarks"))
    table = model.regress("shape ~ species * site", folder / "covariates.csv").table
    assert table["df"].tolist() == [1, 1, 1, 36, 39]
    assert table["ss"][:4].round(6).tolist() == [0.029258, 0.064375, 0.030885, 0.072422]
    assert table["F"][:3].round(3).tolist() == [14.544, 32.000, 15.352]
    assert table["p"][:3].tolist() == [0.001] * 3


@settings(max_examples=8)
@given(st.sampled_from([15, 40, 250]), st.integers(0, 99))
def test_each_permutation_equals_a_refit(n, seed):
    rng = np.random.default_rng(seed)
    model = sw.ShapeModel().fit(sw.examples.worms(n, seed))
    columns = {"x": rng.normal(size=n), "g": np.array(list("abc"))[rng.permutation(n) % 3]}
    order, ratios = rng.permutation(n), []

    def one(basis, residuals, statistic, *_):
        ratios.append(statistic((basis.T @ residuals[order])[None], (basis.T @ basis[order])[None]))
        return ratios[0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regression, "permuted", one)
        model.regress("x + g", columns)
    y = model.fitted_.space.encode(model.correspondence_)
    x = np.column_stack([np.ones(n), columns["x"], columns["g"] == "b", columns["g"] == "c"])

    def left(y, count):
        return y - x[:, :count] @ np.linalg.lstsq(x[:, :count], y)[0]

    for found, (before, after) in zip(ratios[0][0], [(1, 2), (2, 4)], strict=True):
        mixed = y - left(y, before) + left(y, before)[order]
        a, b, full = (np.square(left(mixed, count)).sum() for count in (before, after, 4))
        assert found == pytest.approx((a - b) / (after - before) / (full / (n - 4)))


@pytest.mark.parametrize("n", [20, 300])
def test_both_products_use_one_true_permutation(n, monkeypatch):
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(n, 2)))[0]

    def check(on_identity, on_basis):
        assert np.allclose(on_identity @ basis, on_basis, atol=1e-5)
        assert np.allclose(np.sort(on_identity), np.sort(basis.T), atol=1e-6)
        return on_basis[:, 0, 0]

    found = permuted(basis, np.eye(n), check, 500, 0)
    assert len(np.unique(found)) > 495
    monkeypatch.setenv("SHAPEWRIGHT_THREADS", "1")
    assert np.array_equal(permuted(basis, np.eye(n), check, 500, 0), found)


def test_p_values_of_shuffled_labels_are_uniform_beside_a_real_effect(model):
    rng, found = np.random.default_rng(0), []
    for seed in range(80):
        labels = {"label": rng.permutation(model.fitted_.covariates["bend"])}
        result = model.regress("length + label", labels, 199, seed)
        pair = result.pairwise("label")["p"].iloc[0] if seed < 40 else np.nan
        found.append([result.table.loc["label", "p"], pair])
    assert (stats.kstest(found, "uniform", nan_policy="omit").pvalue > 0.01).all()


def test_standardised_sums_of_squares_are_pillais_trace(model):
    scores, bend = model.scores_, model.fitted_.covariates["bend"]
    means = np.array([scores[bend == name].mean(axis=0) for name in bend])
    pillai = np.trace(np.linalg.solve(scores.T @ scores, means.T @ means))
    assert model.regress("bend", standardise=True).table["ss"].iloc[0] / 59 == pytest.approx(pillai)


def test_ties_count_in_a_tiny_set():
    shapes = sw.examples.worms(6)
    shapes = shapes[np.argsort(shapes.covariates["curvature"])]
    result = sw.ShapeModel().fit(shapes).regress("g", {"g": list("aaabbb")}, 9999)
    assert result.table.loc["g", "p"] == pytest.approx(2 / 20, abs=0.01)


def test_groups_are_predicted_as_their_means(model):
    result, space = model.regress("bend"), model.fitted_.space
    features, bend = space.encode(model.correspondence_), model.fitted_.covariates["bend"]
    means = {name: features[bend == name].mean(axis=0) for name in ("left", "right")}
    assert np.allclose(space.encode(result.predict(bend="left")[None])[0], means["left"])
    pair = result.pairwise("bend").loc["left", "right"]
    assert pair["distance"] == pytest.approx(
        np.linalg.norm(means["left"] - means["right"]) / 12**0.5
    )
    assert (pair["p"], pair["p_holm"]) == (0.001, 0.003)
    assert np.allclose(holm(np.array([0.04, 0.01, 0.03])), [0.06, 0.03, 0.06])


def test_allometry_of_ribbons_of_one_width(model):
    result = model.regress("poly(curvature, 2) + log(size)")
    assert result.table.loc["log(size)", "p"] == 0.001
    for size in np.quantile(model.sizes_, [0.1, 0.9]):
        shape = size * result.predict(size=size, curvature=0)
        assert np.linalg.norm(shape[3] - shape[9]) == pytest.approx(10, rel=0.03)


def test_a_chord_model_predicts_real_polygons():
    model = sw.ShapeModel(representation="chords").fit(sw.examples.worms())
    longest = model.fitted_.covariates["length"].max()
    straight = model.regress("length + I(curvature**2)").predict(length=longest, curvature=0)
    assert np.linalg.norm(straight[0] - straight[6]) == pytest.approx(longest, rel=0.01)


def test_covariates_are_joined_by_id_and_nobody_is_dropped_silently(model, caplog):
    table = pd.DataFrame({"my group": model.fitted_.covariates["bend"]}, model.ids_)
    shuffled = model.regress("`my group`", table.sample(frac=1, random_state=0))
    assert np.allclose(shuffled.table, model.regress("bend").table, equal_nan=True)
    assert shuffled.pairwise("my group").shape == (3, 3)
    short = model.regress("`my group`", table[1:])
    assert short.left_out == ("worm00",)
    assert short.table.loc["total", "df"] == 58
    assert "Left out for want of 'my group': 'worm00'" in caplog.text


def test_numbers_can_name_groups(model):
    result = model.regress("C(site)", {"site": np.arange(60) % 4})
    assert result.table["df"].iloc[0] == 3
    assert len(result.pairwise("site")) == 6


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("bent", "Did you mean 'bend'"),
        ("length ~ bend", "left side"),
        ("bend +* (", "Cannot use the formula"),
        ("0 + bend", "intercept"),
        ("", "at least one"),
        ("log(bend)", "Cannot use the formula"),
        ("log(curvature)", "Cannot use the formula"),
        ("length + I(2 * length)", "says nothing"),
        ("C(length)", "as many parameters"),
        ("bend | batch", "Cannot use the formula"),
        ("typo", "for shape 'worm59' it is 'n/a'"),
    ],
)
def test_bad_formulas_are_explained(model, formula, message):
    with pytest.raises(sw.InputError, match=message):
        model.regress(formula, {"typo": [*map(str, range(59)), "n/a"]})


def test_an_unknown_group_is_not_predicted(model):
    with pytest.raises(sw.InputError, match="no group 'lift'"):
        model.regress("bend").predict(bend="lift")


def test_the_command(model, tmp_path):
    model.save(tmp_path / "model.npz")
    bend = np.char.add("=$^", model.fitted_.covariates["bend"])
    pd.DataFrame({"shape": model.ids_, "bend": bend})[::-1].to_csv(tmp_path / "c.csv", index=False)
    options = "--covariates", "c.csv", "-o", "out"
    run = shapewright("regress", "model.npz", "log(size) + bend", *options, cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    table = pd.read_csv(tmp_path / "out/anova.csv", index_col="term")
    assert np.allclose(table, model.regress("log(size) + bend").table, equal_nan=True)
    assert pd.read_csv(tmp_path / "out/pairwise.csv")["first"][0] == "'=$^left"
    assert len(sw.read(tmp_path / "out/predicted.csv", kind="landmarks")) == 6
    assert (tmp_path / "out/effects.pdf").read_bytes().startswith(b"%PDF")


def test_covariates_that_carry_ids_are_never_taken_by_position():
    numbers = np.arange(12) ** 2
    shapes = sw.examples.hands(12).replace(ids=tuple(map(str, numbers)))
    model, values = sw.ShapeModel().fit(shapes), shapes.covariates["spread"]
    series = pd.Series(values, shapes.ids, name="v")[::-1]
    expected = model.regress("v", {"v": values, "label": [0, 1] * 6}).table
    by_number = series.set_axis(numbers[::-1])
    for table in (
        series,
        {"v": series},
        {"v": by_number},
        {"ID": numbers[::-1], "v": values[::-1]},
    ):
        pd.testing.assert_frame_equal(model.regress("v", table).table, expected)
    with pytest.raises(sw.InputError, match="No column holds the shapes' IDs"):
        model.regress("v", pd.DataFrame({"v": ["a", "b"] * 6}))
    with pytest.raises(sw.InputError, match="dictionary of columns"):
        model.regress("v", list(values))


def test_true_and_false_are_groups_like_any_other():
    model = sw.ShapeModel().fit(sw.examples.hands(12))
    flags, words = (model.regress("v", {"v": pair * 6}) for pair in ([False, True], ["a", "b"]))
    np.testing.assert_allclose(flags.pairwise("v"), words.pairwise("v"))
    np.testing.assert_allclose(flags.predict(v=True), words.predict(v="b"))
