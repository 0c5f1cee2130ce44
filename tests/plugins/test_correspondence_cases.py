"""The default method on real outlines with independently placed landmarks."""

import numpy as np
import pytest

import shapewright as sw
from cases import PEER_BEST, case, score
from support import needs_shared

pytestmark = needs_shared


def test_the_default_is_truer_than_fdasrsf_at_its_best():
    errors = {}
    for name, best in PEER_BEST.items():
        model = sw.ShapeModel().fit(case(name))
        errors[name] = score(name, model.correspondence_)
        assert errors[name] < 1.05 * best, name
        assert model.converged_
        assert not model.mirrored_.any()
    assert np.exp(np.log(list(errors.values())).mean()) < 0.44


@pytest.mark.parametrize("name", ["hands", "right_lungs"])
def test_reflected_shapes_are_found(name):
    shapes, which = case(name), np.isin(np.arange(30), [1, 8, 13])
    mixed = sw.ShapeSet.from_arrays(sw.geometry.reflected(shapes.to_array(), which), shapes.kind)
    np.testing.assert_array_equal(sw.ShapeModel().fit(mixed).mirrored_, which)
