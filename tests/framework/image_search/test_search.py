"""ImageSearch on drawn images, whose true shapes are known."""

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import shapewright as sw
from shapewright import geometry


def error(found, truth):
    """The mean distance from the points to the true outline."""
    return geometry.nearest_places(truth, found.points, closed=True)[1].mean()


def rough(points, turn=0.15, shift=(3, -2)):
    z = points @ [1, 1j]
    return ((z - z.mean()) * 1.08 * np.exp(1j * turn) + z.mean())[:, None].view(float) + shift


@pytest.mark.parametrize("started", [True, False])
def test_unseen_shapes_are_found(search, worms, started):
    for image, shape in list(zip(*worms, strict=True))[16:]:
        found = search.locate(image, rough(shape.points) if started else None)
        assert error(found, shape.points) < 0.3
        assert found.confidence > 0.8


@pytest.mark.parametrize("zoom", [0.6, 1.8])
def test_other_sizes_are_found(search, worms, zoom):
    image, truth = worms[0][17], worms[1][17].points
    zoomed = ndimage.zoom(image.astype(float), zoom, order=1)
    truth = truth * (len(zoomed) - 1) / (len(image) - 1)
    found = search.locate(zoomed)
    assert error(found, truth) < 0.6
    assert found.size == pytest.approx(geometry.sizes(truth[None])[0], rel=0.05)


def test_noise_does_not_favour_other_sizes():
    images, shapes = sw.examples.as_images(sw.examples.worms(36, points=24), side=128, noise=0.6)
    search = sw.ImageSearch().fit(images[:20], shapes[:20])
    for i in (21, 25, 29):
        assert error(search.locate(images[i]), shapes[i].points) < 0.5


def test_a_shape_is_found_across_the_tiles_of_a_large_image(search, worms):
    large = np.random.default_rng(0).normal(110, 15, (150, 900))
    large[20:132, 470:582] = worms[0][16]
    truth = worms[1][16].points + np.array([470, 20])
    assert error(search.locate(large, size=geometry.sizes(truth[None])[0]), truth) < 0.3


@pytest.mark.parametrize("representation", ["landmarks", "chords"])
def test_the_parameters_give_the_points(worms, representation):
    images, shapes = worms
    model = sw.ShapeModel(representation=representation)
    search = sw.ImageSearch(model, flexibility=0).fit(images[:16], shapes[:16])
    found = search.locate(images[18], rough(shapes[18].points))
    assert error(found, shapes[18].points) < 0.7
    posed = search.model_.inverse_transform(found.scores)[0] @ found.matrix + found.shift
    assert found.points == pytest.approx(posed)
    deviations = np.sqrt(search.model_.eigenvalues_[: len(found.scores)])
    assert (
        np.abs((search.model_.transform([found.points])[0] - found.scores) / deviations).max() < 0.1
    )
    assert not model.__sklearn_is_fitted__()


def test_scores_stay_within_the_limit(search, worms):
    held = sw.ImageSearch(search.model_, limit=0.5)
    deviations = np.sqrt(search.model_.eigenvalues_[: search.model_.n_modes_])
    shape = np.abs(search.model_.scores_[:, 0]).argmax()
    found = held.locate(worms[0][shape], worms[1][shape])
    assert np.abs(found.scores / deviations).max() == pytest.approx(0.5)
    assert np.abs(search.model_.transform([found.points]) / deviations).max() < 0.7


def test_outlines_alone_are_enough_and_any_outline_is_a_start(worms):
    images, shapes = worms
    traced = [
        geometry.resample(np.roll(s.points, i, 0), 90 + i, True) for i, s in enumerate(shapes)
    ]
    search = sw.ImageSearch().fit(images[:10], sw.ShapeSet.from_arrays(traced[:10], "closed"))
    assert error(search.locate(images[17], rough(traced[17])[::-1]), traced[17]) < 0.4


def test_several_parts_give_a_mask_with_a_hole():
    rng, circle = np.random.default_rng(0), np.exp(2j * np.pi * np.arange(20) / 20)
    rings = [
        np.append(30 * circle + rng.normal(4, 1) * circle.conj(), rng.normal(16, 1.5) * circle)
        for _ in range(9)
    ]
    shapes = sw.ShapeSet.from_arrays(
        np.array(rings)[..., None].view(float), parts=[(20, "closed")] * 2
    )
    images, shapes = sw.examples.as_images(shapes, 80, noise=0.05, turned=False)
    found = sw.ImageSearch().fit(images[:8], shapes[:8]).locate(images[8], rough(shapes[8].points))
    for line, truth in zip(found.lines, shapes[8].split(), strict=True):
        assert geometry.nearest_places(truth, found.points[line], True)[1].mean() < 0.3
    assert not found.mask[tuple(found.centre[::-1].astype(int))]
    assert images[8][found.mask].mean() > images[8][~found.mask].mean() + 35


@pytest.mark.parametrize("y", ["up", "down", None])
def test_edges_need_no_training_and_do_not_mirror_the_model(y):
    hands = sw.examples.hands(12).replace(y=y)
    images, shapes = sw.examples.as_images(hands, 140, noise=0.1, turned=False)
    search = sw.ImageSearch(sw.ShapeModel().fit(hands[:10]))
    truth = shapes[11].points
    for found in (
        search.locate(images[11], rough(truth)),
        search.locate(images[11], size=(28, 34)),
    ):
        assert np.linalg.norm(found.points - truth, axis=1).mean() < 1.5
        assert not found.mirrored
        assert abs(found.angle) < 15
    mirrored = search.locate(images[11][:, ::-1], rough(truth * [-1, 1] + [139, 0]))
    assert mirrored.mirrored
    assert mirrored.points * [-1, 1] + [139, 0] == pytest.approx(found.points, abs=1.5)
    turned = search.locate(np.rot90(images[11]), truth[:, ::-1] * [1, -1] + [0, 139])
    assert turned.angle == pytest.approx(found.angle + 90, abs=1)


def test_a_bare_array_of_landmarks_is_seen_to_be_an_outline(worms):
    images, shapes = worms
    search = sw.ImageSearch(sw.ShapeModel().fit(shapes.to_array()[:16]))
    found = search.locate(images[17], rough(shapes[17].points))
    assert error(found, shapes[17].points) < 0.4
    assert len(found.lines) == 1


def test_scattered_landmarks_are_found(worms):
    images, shapes = worms
    points = shapes.to_array()[:, np.random.default_rng(0).permutation(24)]
    found = sw.ImageSearch().fit(images[:16], points[:16]).locate(images[17], rough(points[17]))
    assert error(found, shapes[17].points) < 0.5
    assert found.lines == ()
    assert found.mask[tuple(points[17].mean(axis=0)[::-1].round().astype(int))]


def test_training_shapes_may_be_mirrored_or_have_y_up():
    images, shapes = sw.examples.as_images(sw.examples.hands(10), 120, noise=0.1, turned=False)
    points = np.array(shapes.to_array())
    expected = sw.ImageSearch().fit(images[:9], shapes[:9]).locate(images[9], rough(points[9]))
    images[2], points[2, :, 0] = images[2][:, ::-1], 119 - points[2, :, 0]
    upwards = shapes.replace(points=points.reshape(-1, 2) * [1, -1] + [0, 119], y="up")
    search = sw.ImageSearch().fit(images[:9], upwards[:9])
    assert search.model_.mirrored_.tolist() == [i == 2 for i in range(9)]
    found = search.locate(images[9], rough(points[9]))
    assert np.linalg.norm(found.points - expected.points, axis=1).mean() < 0.3
    found = search.locate(images[9][:, ::-1])
    assert found.mirrored
    assert np.linalg.norm(found.points * [-1, 1] + [119, 0] - points[9], axis=1).mean() < 1


def test_a_result_is_a_start_for_the_next_frame(search, worms):
    found, truth = worms[1][16].points, worms[1][16].points
    for frame in range(1, 5):
        found = search.locate(np.roll(worms[0][16], 3 * frame, axis=1), found)
        assert error(found, truth + np.array([3 * frame, 0])) < 0.3


@settings(max_examples=10)
@given(st.floats(-6, 6), st.floats(-1e4, 1e4))
def test_brightness_and_contrast_do_not_change_the_fit(search, worms, power, offset):
    image, start = worms[0][19], rough(worms[1][19].points)
    expected, found = (
        search.locate(image, start),
        search.locate((image + offset) * 10**power, start),
    )
    assert found.points == pytest.approx(expected.points, abs=1e-3)
    assert found.confidence == pytest.approx(expected.confidence, abs=1e-3)


def test_colour_and_depth_do_not_change_the_fit(search, worms):
    image, start = worms[0][19], rough(worms[1][19].points)
    tinted = image[..., None] * np.array([1, 0.5, 0.2])
    for other in (image.astype(">u2") * 257, tinted, np.dstack([image] * 3 + [image.T]), image.T.T):
        assert search.locate(other, start).points == pytest.approx(
            search.locate(image, start).points, abs=1e-3
        )


@pytest.mark.parametrize("appearance", ["filters", "edges"])
def test_confidence_is_low_without_the_object(search, worms, appearance):
    search, truth = sw.ImageSearch(search.model_, appearance=appearance), worms[1][16].points
    noise = np.random.default_rng(0).normal(size=(112, 112))
    assert search.locate(worms[0][16], truth).confidence > 0.8
    for image in (noise, ndimage.gaussian_filter(noise, 3), np.ones((112, 112))):
        assert search.locate(image, truth).confidence < 0.5
    assert search.locate(noise, size=24).confidence < 0.5
    assert search.locate(worms[0][16], truth + 500).confidence < 0.1
    assert search.locate(worms[0][16], rough(truth, turn=1.5)).confidence < 0.5


def test_a_saved_model_keeps_what_it_learnt(search, worms, tmp_path):
    search.save(tmp_path / "first.npz")
    sw.load(tmp_path / "first.npz").save(tmp_path / "second.npz")
    model = sw.load(tmp_path / "second.npz")
    assert model.transform(worms[1]) == pytest.approx(search.model_.transform(worms[1]))
    image, start = worms[0][16], rough(worms[1][16].points)
    expected = search.locate(image, start)
    for again in (sw.ImageSearch(model), sw.ImageSearch.load(tmp_path / "first.npz")):
        assert again.locate(image, start).points == pytest.approx(expected.points, abs=1e-6)
        assert again.locate(image, start).confidence == pytest.approx(expected.confidence)
    with pytest.raises(sw.StrategyError, match="has not been learnt"):
        sw.ImageSearch(model.fit(worms[1]), appearance="filters").locate(image)


def test_threads_do_not_change_the_result(worms, monkeypatch):
    results = []
    for threads in "13":
        monkeypatch.setenv("SHAPEWRIGHT_THREADS", threads)
        results.append(sw.ImageSearch().fit(worms[0][:8], worms[1][:8]).locate(worms[0][9]).points)
    assert np.array_equal(*results)


@attrs.frozen
class Slopes(sw.Appearance):
    """Responds where it gets darker along the normal."""

    def respond(self, view, state):
        down, across = np.gradient(
            ndimage.gaussian_filter(view.pixels(), (0, 0.7, 0.7)), axis=(1, 2)
        )
        falls = -((across + 1j * down) * view.normals.conj()[:, None, None]).real
        return 1.5 * falls / falls.std()


def test_a_users_appearance_works_but_is_saved_only_if_registered(worms, tmp_path):
    search = sw.ImageSearch(appearance=Slopes()).fit(worms[0][:16], worms[1][:16])
    assert error(search.locate(worms[0][17]), worms[1][17].points) < 0.6
    with pytest.raises(sw.StrategyError, match="Slopes is not registered"):
        search.save(tmp_path / "model.npz")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image": np.zeros(50)}, "rows, columns"),
        ({"image": np.zeros((3, 50, 50))}, "rows, columns"),
        ({"image": np.zeros((4, 50))}, "fewer than 8"),
        ({"image": np.full((50, 50), np.nan)}, "not finite"),
        ({"image": "absent.png"}, "absent.png"),
        ({"start": np.ones((5, 2))}, "5 points, but the model has 24"),
        ({"start": np.full((24, 2), np.nan)}, "finite"),
        ({"start": np.ones((24, 2))}, "speck"),
        ({"size": (30, 20)}, "least and the greatest"),
        ({"image": np.zeros((3000, 3000), bool), "size": 3}, "too large"),
    ],
)
def test_bad_input_to_locate_is_named(search, worms, change, message):
    with pytest.raises(sw.InputError, match=message):
        search.locate(**{"image": worms[0][0]} | change)


def test_bad_input_to_fit_is_named(worms):
    images, shapes = worms
    for arguments, message in [
        ((images[:3], shapes), "3 images for 20 shapes"),
        (([*images[:19], images[19][:40, :40]], shapes), "'worm19' is 40 × 40 pixels"),
        ((images, shapes.to_array() / 112), "coordinates in pixels"),
        ((dict(zip(shapes.ids[1:], images, strict=False)), shapes), "no image for shape 'worm00'"),
        ((images, shapes.replace(unscaled=np.zeros(20, bool))), "has been scaled"),
        ((images, np.ones((20, 5, 3))), "2-D"),
    ]:
        with pytest.raises(sw.InputError, match=message):
            sw.ImageSearch().fit(*arguments)
    with pytest.raises(sw.StrategyError, match="flexibility must be"):
        sw.ImageSearch(flexibility=-1).fit(images, shapes)
    with pytest.raises(sw.ShapewrightError, match="Call fit"):
        sw.ImageSearch().locate(images[0])
