"""The main job in other people's threads and workers."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_info

import shapewright as sw
from shapewright import runtime

SHAPES = sw.examples.as_outlines(sw.examples.ventricles(30))[0]


@pytest.fixture(scope="module")
def expected():
    return sw.ShapeModel().fit_transform(SHAPES)


def test_two_threads_at_once_leave_blas_as_it_was(expected):
    before = [pool["num_threads"] for pool in threadpool_info()]
    with ThreadPoolExecutor(2) as pool:
        for scores in pool.map(lambda _: sw.ShapeModel().fit_transform(SHAPES), range(2)):
            np.testing.assert_allclose(scores, expected, atol=1e-6)
    assert [pool["num_threads"] for pool in threadpool_info()] == before


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker(expected):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        scores = pool.apply_async(sw.ShapeModel().fit_transform, [SHAPES]).get(120)
    np.testing.assert_allclose(scores, expected, atol=1e-6)


def test_a_joblib_worker(expected):
    (model,) = joblib.Parallel(2)([joblib.delayed(sw.ShapeModel().fit)(SHAPES)])
    np.testing.assert_allclose(model.scores_, expected, atol=1e-6)


def test_a_failing_chunk_stops_the_rest(monkeypatch):
    monkeypatch.setenv("SHAPEWRIGHT_THREADS", "2")
    done = []

    def work(rows):
        if rows.start == 0:
            raise KeyboardInterrupt
        done.append(np.linalg.eigvalsh(np.ones((200, 200))))

    with pytest.raises(KeyboardInterrupt):
        runtime.in_chunks(work, 2000, 1)
    assert len(done) < 1999
