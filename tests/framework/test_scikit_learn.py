import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import shapewright as sw
from shapewright_plugins.costs import Variance


def test_a_clone_has_the_options_and_nothing_learnt():
    model = sw.ShapeModel(cost=Variance(0.9), representation={"keep_size": True}, n_modes=2)
    copy = clone(model.fit(sw.examples.worms()))
    assert copy.get_params() == model.get_params()
    assert not hasattr(copy, "mean_")


@pytest.mark.parametrize("form", ["array", "landmarks", "outlines"])
def test_a_grid_search_finds_that_more_modes_predict_better(form):
    true = sw.examples.hands(16)
    shapes = {"array": true.to_array(), "landmarks": true}.get(form)
    shapes = sw.examples.as_outlines(true)[0] if shapes is None else shapes
    pipeline = make_pipeline(sw.ShapeModel(), LinearRegression())
    search = GridSearchCV(pipeline, {"shapemodel__n_modes": [1, 4]}, cv=2, error_score="raise")
    search.fit(shapes, true.covariates["thumb"])
    assert search.best_params_ == {"shapemodel__n_modes": 4}
    assert search.best_score_ > 0.8


def test_a_strategy_s_option_can_be_searched_by_the_model_s_own_score():
    search = GridSearchCV(sw.ShapeModel(), {"cost__explained": [0.3, 0.999]}, cv=3)
    search.fit(sw.examples.worms(30))
    assert search.best_params_ == {"cost__explained": 0.999}
    assert np.isfinite(search.best_score_)


def test_an_option_of_a_strategy_within_another_changes_alone():
    usual = sw.ShapeModel().method_for("closed").representation
    for model in (
        clone(sw.ShapeModel().set_params(representation__start__reach=0.1)),
        sw.ShapeModel(representation={"start": {"reach": 0.1}}),
    ):
        curves = model.method_for("closed").representation
        assert curves.start.options == usual.start.options | {"reach": 0.1}
        assert curves.options | {"start": usual.start} == usual.options
    with pytest.raises(sw.StrategyError, match="Did you mean 'reach'"):
        sw.ShapeModel().set_params(representation__start__raech=0.1).method_for("closed")
