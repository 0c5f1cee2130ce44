import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import rosen

from shapewright_plugins.optimisers import CoordinateSearch


def blind(function):
    return lambda x: (function(x), np.full(x.shape, np.nan))


@given(seed=st.integers(0, 999), scale=st.sampled_from([1e-12, 1, 1e12]))
def test_it_finds_the_bottom_of_a_bowl_with_no_gradient(seed, scale):
    matrix, bottom = np.split(np.random.default_rng(seed).normal(size=(9, 4)), [8])
    bowl = blind(lambda x: scale * (1 + np.sum((matrix @ (x - bottom[0])) ** 2)))
    found = CoordinateSearch().minimise(bowl, np.zeros(4))
    assert found.converged
    np.testing.assert_allclose(found.x, bottom[0], atol=1e-3)
    assert found.value == bowl(found.x)[0]


def test_it_follows_a_curved_valley():
    found = CoordinateSearch(iterations=1000).minimise(blind(rosen), np.array([-1.2, 1]))
    np.testing.assert_allclose(found.x, 1, atol=1e-3)


def test_it_says_when_it_runs_out_of_sweeps():
    start = np.array([-1.2, 1])
    found = CoordinateSearch(iterations=2).minimise(blind(rosen), start)
    assert (found.iterations, found.converged) == (2, False)
    assert found.value < rosen(start)


def test_it_stays_where_the_function_is_defined():
    walled = blind(lambda x: np.nan if x[0] > 1 else (x[0] - 2) ** 2 + abs(x[1] - 1))
    np.testing.assert_allclose(CoordinateSearch().minimise(walled, np.zeros(2)).x, 1, atol=1e-6)


def test_problems_in_step_end_as_they_do_alone():
    starts, search = np.random.default_rng(0).normal(size=(4, 3)), CoordinateSearch(30)
    together = search.minimise_each(lambda x, rows: (rosen(x.T) + rows, x), starts)
    for row, found in enumerate(together):
        alone = search.minimise(blind(lambda x, row=row: rosen(x) + row), starts[row])
        np.testing.assert_allclose(found.x, alone.x)
