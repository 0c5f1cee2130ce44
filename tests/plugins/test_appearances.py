"""The built-in appearances, against the literal formulae."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import ndimage, signal

import shapewright as sw
from shapewright_plugins.appearances import Edges
from shapewright_plugins.appearances.channels import channels, correlate


@pytest.mark.parametrize("grids", [1, 4])
def test_filters_slide_as_in_scipy(grids):
    rng = np.random.default_rng(0)
    described = rng.normal(size=(grids, 3, 11, 14)).astype(np.float32)
    filters = rng.normal(size=(4, 3, 5, 5)).astype(np.float32)
    expected = [signal.correlate(described[j % grids], filters[j], "valid")[0] for j in range(4)]
    assert correlate(described, filters) == pytest.approx(np.array(expected), abs=1e-4)


def test_the_channels_are_pooled_gradients_on_one_scale():
    pixels = np.random.default_rng(0).random((2, 21, 25), np.float32)
    found = channels(SimpleNamespace(pixels=lambda margin, fineness: pixels), 1)
    down, across = np.gradient(pixels, axis=(1, 2))
    g = (across + 1j * down)[:, 1:-1, 1:-1]
    fine = np.stack([g.real, g.imag, abs(g), (g**2 / abs(g)).real, (g**2 / abs(g)).imag], axis=1)
    pooled = ndimage.convolve(fine, np.outer([1, 2, 1], [1, 2, 1])[None, None])[..., 1::2, 1::2]
    assert found[:, :5] / found[:, 2:3] == pytest.approx(pooled / pooled[:, 2:3], abs=1e-4)


@pytest.mark.parametrize(("inside", "radius"), [("bright", 21), ("dark", 25)])
def test_edges_of_the_chosen_sign_are_followed(inside, radius):
    circle = np.exp(2j * np.pi * np.arange(24) / 24)
    ovals = np.array([circle + k * circle.conj() for k in (-0.02, 0, 0.02)])[..., None].view(float)
    distance = np.hypot(*(np.indices((80, 80)) - 40))
    image = (np.abs(distance - 23) - 1.5).clip(0, 1)  # a dark ring from 21 to 25
    search = sw.ImageSearch(sw.ShapeModel().fit(ovals), appearance=Edges(inside=inside))
    found = search.locate(image, 23 * ovals[1] + 41)
    assert np.hypot(*(found.points - 40).T) == pytest.approx(radius, abs=0.3)
