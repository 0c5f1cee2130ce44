import os

import attrs
import joblib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import shapewright as sw
from shapewright import evaluation, examples
from shapewright_plugins.costs import Variance
from support import shapewright

WORMS = examples.worms(12)
CHORDS = sw.ShapeModel(representation="chords")


def measures(comparison):
    return comparison.table().drop(columns="seconds")


def test_the_table_holds_what_evaluation_measures():
    table = sw.compare(WORMS, ["point-model", CHORDS]).table(2)
    assert list(table["method"]) == ["point-model", "point-model, representation=chords"]
    for name in "compactness", "generalisation", "specificity":
        expected = getattr(evaluation, name)(CHORDS, WORMS)
        assert table[name][1] == pytest.approx(expected.mean[2])
        assert table[f"{name}_se"][1] == pytest.approx(expected.standard_error[2])
    assert (table["seconds"] > 0).all()


def test_a_grid_is_crossed_and_a_senseless_cell_gets_its_reason():
    grid = {"representation": ["landmarks", "chords"], "reconstructor": ["linear", "classical-mds"]}
    table = sw.compare(WORMS, grid=grid, max_modes=2).table()
    assert (
        table["method"][1] == "point-model, representation=landmarks, reconstructor=classical-mds"
    )
    assert list(table["generalisation"].notna()) == [True, False, False, True]
    assert "needs chord lengths" in table["failure"][1]
    assert list(table["modes"].dropna()) == [2, 2]


def test_no_method_is_lost_to_a_label_that_it_shares():
    found = sw.compare(WORMS, ["point-model"], grid={"cost": [Variance(0.5), Variance(0.9)]})
    assert list(found.results) == ["point-model, cost=variance", "point-model, cost=variance (2)"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["point-model", "cord-model"]}, "Did you mean 'chord-model'"),
        ({"grid": {"costs": ["mdl"]}}, "Did you mean 'cost'"),
        ({"grid": {"cost": ["mdl", "varience"]}}, "Did you mean 'variance'"),
        ({"grid": {"cost__explaned": [0.9]}}, "Did you mean 'explained'"),
        ({"grid": {"cost": []}}, "nothing to compare"),
        ({"methods": "elastic-mdl"}, "Nothing could be evaluated.\n.*needs outlines"),
        ({"truth": WORMS}, "landmarks already"),
    ],
)
def test_mistakes_are_refused(options, message):
    with pytest.raises(sw.ShapewrightError, match=message):
        sw.compare(WORMS, **options)


def test_neither_an_exception_nor_a_dead_worker_loses_the_other_methods():
    @attrs.frozen
    class Faulty(sw.Representation):
        fatal: bool

        def encode(self, points, context):
            return os._exit(1) if self.fatal else 1 / 0

    methods = {
        "dies": sw.ShapeModel(representation=Faulty(True)),
        "raises": sw.ShapeModel(representation=Faulty(False)),
        "works": "point-model",
    }
    found = sw.compare(WORMS, methods, n_jobs=2)
    assert "TerminatedWorkerError" in found.failures["dies"]
    assert found.failures["raises"] == "ZeroDivisionError: division by zero"
    expected = evaluation.generalisation("point-model", WORMS).mean
    assert found.results["works"].generalisation.mean == pytest.approx(expected)


def test_a_dask_cluster_does_the_work_unchanged():
    distributed = pytest.importorskip("distributed")
    methods = ["point-model", CHORDS, "elastic-mdl"]
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=2,
            processes=False,
            protocol="tcp",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            **local,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        with joblib.parallel_config(backend="dask"):
            found = sw.compare(WORMS, methods)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) == len(methods)
    pd.testing.assert_frame_equal(measures(found), measures(sw.compare(WORMS, methods)))


def test_the_figure_draws_the_curves_on_the_axes_given_and_labels_stay_text():
    labels = [r"$\broken{$", "_hidden"]
    found = sw.compare(WORMS, dict.fromkeys(labels, "point-model"))
    figure = Figure()
    axes = figure.subplots(3, 1)
    assert found.plot(axes) is axes
    figure.draw_without_rendering()
    assert [text.get_text() for text in axes[2].get_legend().get_texts()] == labels
    expected = found.results["_hidden"].generalisation.mean
    assert np.array_equal(axes[1].lines[1].get_ydata(), expected)


def test_the_command_compares_outlines_against_true_landmarks(tmp_path):
    shapes, truth = examples.as_outlines(examples.hands(6))
    sw.write(shapes, tmp_path / "hands.csv")
    sw.write(sw.ShapeSet.from_arrays(truth[:, ::20], ids=shapes.ids), tmp_path / "truth.csv")
    (tmp_path / "=few.toml").write_text("[representation]\nn-points = 64\nspans = 16\n")
    arguments = "--method arc-length --method point-model --config =few.toml --truth truth.csv"
    arguments += " --kind open --folds 2 --max-modes 1 --n-modes 1 -o out"
    done = shapewright("compare", "hands.csv", *arguments.split(), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "point-model failed: The representation 'landmarks' needs" in done.stderr
    assert sorted(os.listdir(tmp_path / "out")) == ["comparison.csv", "comparison.png"]
    table = pd.read_csv(tmp_path / "out" / "comparison.csv")
    assert list(table["method"]) == ["arc-length", "point-model", "'=few.toml"]
    assert table["landmark_error"][2] < table["landmark_error"][0]
    assert f"{table['landmark_error'][2]:.4f} ±" in done.stdout
