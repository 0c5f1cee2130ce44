import json
import zipfile

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import shapewright as sw
from shapewright_plugins.costs import Variance
from support import ROOT


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.npz"
    sw.ShapeModel().fit(sw.examples.worms()).save(path)
    return path


def rewritten(path, target, change):
    with np.load(path) as archive:
        arrays = dict(archive)
    header = json.loads(arrays["header"].tobytes())
    change(header)
    np.savez(target, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    return target


@pytest.mark.parametrize("method", ["point-model", "chord-model", "standard-mdl", "elastic-mdl"])
def test_a_model_comes_back_whole(method, tmp_path):
    shapes = sw.examples.worms(8)
    shapes = sw.examples.as_outlines(shapes)[0] if "mdl" in method else shapes
    model = sw.ShapeModel(method, n_modes=2).fit(shapes)
    model.save(tmp_path / "model")
    loaded = sw.load(tmp_path / "model")
    assert loaded.fitted_.method.describe() == model.fitted_.method.describe()
    for name in "ids_", "mean_", "eigenvalues_", "correspondence_", "scores_", "mismatch_":
        np.testing.assert_array_equal(getattr(loaded, name), getattr(model, name))
    np.testing.assert_array_equal(loaded.transform(shapes), model.transform(shapes))
    np.testing.assert_array_equal(loaded.sample(3, seed=0), model.sample(3, seed=0))


def test_each_fault_of_a_file_is_named(saved, tmp_path):
    (tmp_path / "cut").write_bytes(saved.read_bytes()[:-200])
    (tmp_path / "text").write_text("shape,x,y")
    np.savez(tmp_path / "other.npz", x=[1])
    np.savez(tmp_path / "pickled.npz", header=np.array([print], object))
    rewritten(saved, tmp_path / "newer.npz", lambda h: h.update(format=2))
    rewritten(
        saved, tmp_path / "plugin.npz", lambda h: h["method"]["cost"].update(name="os.system")
    )
    for name, message in {
        "absent": "No such file",
        "cut": "truncated",
        "text": "not a shapewright model",
        "other.npz": "not a shapewright model",
        "pickled.npz": "damaged.*allow_pickle=False",
        "newer.npz": "newer shapewright",
        "plugin.npz": "needs a plugin.*'os.system'",
    }.items():
        with pytest.raises(sw.ShapewrightError, match=message):
            sw.load(tmp_path / name)


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    size = sum(member.file_size for member in zipfile.ZipFile(saved).infolist())
    monkeypatch.setattr("shapewright._archive.MOST_BYTES", size - 1)
    with pytest.raises(sw.InputError, match="the limit"):
        sw.load(saved)


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_a_changed_byte_is_noticed_or_harmless(saved, where, flip):
    data = bytearray(saved.read_bytes())
    data[int(where * len(data))] ^= flip
    saved.with_name("changed.npz").write_bytes(data)
    try:
        loaded = sw.load(saved.with_name("changed.npz"))
    except sw.InputError:
        return
    np.testing.assert_array_equal(loaded.scores_, sw.load(saved).scores_)


def test_an_unregistered_class_works_but_is_not_saved(tmp_path):
    @attrs.frozen
    class Mine(Variance):
        def worth_keeping(self, eigenvalues):
            return 5

    model = sw.ShapeModel(cost=Mine()).fit(sw.examples.worms())
    assert model.n_modes_ == 5
    with pytest.raises(sw.StrategyError, match=r"Mine is not registered.*entry point"):
        model.save(tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("before", "after"), [("landmarks", "chords"), ("chords", "landmarks")])
def test_a_loaded_model_can_be_refitted_with_another_representation(before, after, tmp_path):
    worms = sw.examples.worms(8)
    sw.ShapeModel(representation=before).fit(worms).save(tmp_path / "model.npz")
    refitted = sw.load(tmp_path / "model.npz").set_params(representation=after).fit(worms)
    np.testing.assert_allclose(refitted.mean_, sw.ShapeModel(representation=after).fit(worms).mean_)


@pytest.mark.parametrize("name", ["landmarks", "chords", "curves"])
def test_a_model_in_format_1_opens_and_gives_what_it_gave(name):
    """These files were saved by the first release. Never write them again: migrate instead."""
    expected = json.loads((ROOT / "tests/models/expected.json").read_text())[name]
    model = sw.load(ROOT / f"tests/models/{name}.npz")
    assert list(model.ids_) == expected["ids"]
    np.testing.assert_array_equal(model.eigenvalues_, expected["eigenvalues"])
    scores = model.transform([expected["unseen"]])[0]
    np.testing.assert_allclose(scores, expected["scores"], atol=0.02 * model.eigenvalues_[0] ** 0.5)
    points = model.inverse_transform(expected["scores"])[0]
    np.testing.assert_allclose(points, expected["points"], atol=1e-3 * np.abs(points).max())
