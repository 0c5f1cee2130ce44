import pytest

import shapewright as sw


@pytest.fixture(scope="session")
def worms():
    """Twenty images and their shapes: sixteen to learn from and four to find."""
    return sw.examples.as_images(sw.examples.worms(20, points=24), side=112)


@pytest.fixture(scope="session")
def search(worms):
    images, shapes = worms
    return sw.ImageSearch().fit(images[:16], shapes[:16])
