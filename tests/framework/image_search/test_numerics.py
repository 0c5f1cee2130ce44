"""The search's kernels, against scipy and the literal formulae."""

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path
from scipy import ndimage

import shapewright as sw
from shapewright._image_search.climb import Evidence
from shapewright._image_search.layout import Layout
from shapewright._image_search.levels import Level
from shapewright._image_search.pyramid import Pyramid
from shapewright._image_search.votes import best_placings
from shapewright.geometry import filled

seeds = st.integers(0, 10_000)


@given(seeds, st.sampled_from([(1, 1), (-1, 1), (1, -1)]), st.sampled_from([0.7, 2.0]))
def test_sampling_is_bilinear_in_a_smoothed_image(seed, signs, spacing):
    rng = np.random.default_rng(seed)
    image, axis = rng.random((61, 70)), spacing * np.exp(6j * rng.random())
    origin = complex(30 * signs[0], 31 * signs[1]) + rng.random()
    found = Pyramid.of(image).signed(signs).sample(np.array([origin]), np.array([axis]), 5, 6)[0]
    places = origin + axis * (np.arange(6) + 1j * np.arange(5)[:, None])
    image, where = (
        (image - image.min()) / np.ptp(image),
        [places.imag * signs[1], places.real * signs[0]],
    )
    if spacing == 2:
        image = ndimage.convolve(image, np.outer([1, 2, 1], [1, 2, 1]) / 16)[::2, ::2]
        where = np.divide(where, 2)
    assert found == pytest.approx(ndimage.map_coordinates(image, where, order=1), abs=1e-5)


@given(seeds)
def test_a_gaussian_likelihood_is_measured_as_itself(seed):
    rng, circle = np.random.default_rng(seed), np.exp(2j * np.pi * np.arange(8) / 8)
    level = attrs.evolve(Level.of(Layout.of(circle, (sw.Part(8, "closed"),)), 0.1, 2), probes=[0])
    origin, axis, turn = 5 + 7j, 0.5 * np.exp(6j * rng.random()), np.exp(6j * rng.random())
    centre = origin + axis * (15 + 15j + rng.uniform(-0.5, 0.5, 2) @ [1, 1j])
    gaps = (origin + axis * (np.arange(31) + 1j * np.arange(31)[:, None]) - centre) / turn
    likelihood = np.exp(-0.5 * ((gaps.real / 0.6) ** 2 + (gaps.imag / 0.9) ** 2))
    evidence = Evidence(level, np.float32([likelihood]), np.array([origin]), np.array([axis]))
    _, gauges, readings = evidence.about(np.array([[centre + 0.3]]), 2.0)
    rows = np.stack([gauges[0, 0].real, -gauges[0, 0].imag], axis=1)
    assert np.linalg.solve(rows, readings[0, 0]) @ [1, 1j] == pytest.approx(centre, abs=0.02)
    assert 1 / np.linalg.svd(rows)[1] == pytest.approx([0.6, 0.9], rel=0.05)


@given(seeds)
def test_votes_find_the_planted_shape(seed):
    rng = np.random.default_rng(seed)
    offsets, centre = rng.integers(-6, 7, (5, 9, 2)) @ [1, 1j], rng.integers(6, 14, 2) @ [1, 1j]
    likelihoods, cells = np.ones((9, 20, 24), np.float32), offsets[3] + centre
    likelihoods[np.arange(9), cells.imag.astype(int), cells.real.astype(int)] = 100
    scores, centres = best_placings(likelihoods, np.ones(9), offsets, -2 - 2j, 24, 28)
    assert (scores.argmax(), centres[3]) == (3, centre)


@given(seeds)
def test_a_mask_holds_the_pixels_whose_centres_are_inside(seed):
    ring = np.random.default_rng(seed).uniform(-8, 38, (7, 2))
    centres = np.indices((20, 30))[::-1].reshape(2, -1).T
    assert np.array_equal(filled([ring], (20, 30)).ravel(), Path(ring).contains_points(centres))


@pytest.mark.parametrize("direction", [1, -1])
def test_normals_point_outwards_whichever_way_the_outline_runs(direction):
    circle = np.exp(2j * np.pi * np.arange(12) / 12)[::direction]
    level = Level.of(Layout.of(circle, (sw.Part(12, "closed"),)), 0.1, 0)
    assert level.normals == pytest.approx(circle)
