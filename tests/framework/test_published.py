import numpy as np

import shapewright as sw
from support import SHARED, needs_shared

pytestmark = needs_shared


def test_eigenvalues_are_geomorphs():
    model = sw.ShapeModel().fit(sw.read(SHARED / "data/plethspecies/points.csv", kind="landmarks"))
    published = [2.720474e-4, 1.120524e-4, 1.084758e-4, 5.68924e-5]
    np.testing.assert_allclose(model.eigenvalues_[:4], published, rtol=1e-6)


def test_shares_of_variance_of_the_hands():
    model = sw.ShapeModel().fit(sw.read(SHARED / "data/hands/points.csv", kind="landmarks"))
    shares = 100 * model.explained_variance_ratio_[:4]
    np.testing.assert_allclose(shares, [66.08, 17.53, 7.97, 2.38], atol=0.006)
