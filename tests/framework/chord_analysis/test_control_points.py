import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shapewright as sw
from shapewright import examples

BOX = np.array([[0.0, 0], [4, 0], [4, 2], [0, 2]])
WALK = [[0, 0], [2, 0], [4, 0], [4, 2], [2, 2], [0, 2]]


def one(points, kind="closed", **fields):
    return sw.ShapeSet.from_arrays([points], kind, ["box"], **fields)


@pytest.mark.parametrize("between", [2, [1, 0, 1, 0]])
def test_points_are_spaced_equally_between_the_controls(between):
    found = sw.resample_between(one(BOX), [0, 1, 2, 3], between=between)
    np.testing.assert_allclose(found[0].points, WALK, atol=1e-12)
    assert (found.kind, found.part_kinds, found.ids) == ("landmarks", ("closed",), ("box",))


def test_an_open_line_runs_from_the_first_control_to_the_last():
    found = sw.resample_between(one(BOX, "open"), [-1, 0], between=4)
    np.testing.assert_allclose(found[0].points, WALK[::-1], atol=1e-12)


@given(start=st.integers(0, 3), way=st.sampled_from([1, -1]), repeat=st.booleans())
@pytest.mark.parametrize("controls", [[0], [0, 2], [0, 1, 2]])
def test_start_and_direction_do_not_matter(controls, start, way, repeat):
    line = np.roll(BOX, start, axis=0)[::way]
    shapes = one(np.vstack([line, line[: int(repeat)]]), anchors=[BOX[controls]])
    found = sw.resample_between(shapes, between=6 - len(controls))
    np.testing.assert_allclose(found[0].points, WALK, atol=1e-12)


def test_traced_outlines_give_the_points_of_the_true_shapes():
    outlines, truth = examples.as_outlines(examples.ventricles(8))
    controls, true = [0, 80, 100, 120], sw.ShapeSet.from_arrays(truth, parts=[(200, "closed")])
    found = sw.resample_between(outlines, truth[:, controls], between=14)
    expected = sw.resample_between(true, controls, between=[6, 1, 1, 6])
    np.testing.assert_allclose(found.points, expected.points, atol=1)
    assert found.covariates.keys() == outlines.covariates.keys()


@pytest.mark.parametrize(
    ("controls", "between", "message"),
    [
        (None, 2, "anchors"),
        ([0.5, 1], 2, "point numbers"),
        ([[0, 1], [2]], 2, "same number"),
        ([0, 9], 2, "'box' has points 0 to 3"),
        ([0, 2, 1, 3], 2, "'box' coincide, or are out of order"),
        ([1, 1], 2, "coincide"),
        ([[[0, 0], [40, 20]]], 2, "Control point 1 of shape 'box' is not near"),
        ([[[0, np.nan], [4, 2]]], 2, "Control point 0"),
        ([0, 2], [1, 2, 3], "each of the 2 spans"),
        ([0, 2], -1, "whole number"),
        ([0, 2], 10**9, "whole number"),
    ],
)
def test_bad_input_is_named(controls, between, message):
    with pytest.raises(sw.InputError, match=message):
        sw.resample_between(one(BOX), controls, between=between)


def test_free_landmarks_have_no_line_to_follow():
    with pytest.raises(sw.InputError, match="'closed' or 'open'"):
        sw.resample_between(one(BOX, "landmarks"), [0, 2], between=2)
