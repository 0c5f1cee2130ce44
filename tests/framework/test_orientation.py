import numpy as np
import pytest

import shapewright as sw
from shapewright import examples, geometry


@pytest.mark.parametrize("seed", range(10))
def test_a_shape_bent_away_from_the_mean_is_not_mirrored(seed):
    hinges = examples.hinges(21, seed).to_array()
    space = sw.ShapeModel(representation="chords").fit(hinges).fitted_.space
    posed = geometry.align(hinges, space.template, scale=False)
    np.testing.assert_allclose(space.reconstruct(space.encode(hinges)), posed, atol=1e-6)
