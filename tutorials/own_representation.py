# %% [markdown]
# # Your own representation
#
# A representation turns points into features. This one uses Bookstein's coordinates: each shape is
# moved, turned and scaled until two chosen landmarks lie at −1 and 1 on the x axis.
#
# ## Only `encode` is needed
#
# Options are attrs fields. `ignores` tells the framework which poses leave the features alone.

# %%
import attrs
import numpy as np

import shapewright as sw
from shapewright import testing


@attrs.frozen
class Baseline(sw.Representation):
    first: int = sw.option(0, least=0)
    second: int = sw.option(6, least=0)

    @property
    def ignores(self):
        return frozenset({"translation", "rotation", "scale"})

    def encode(self, points, context):
        z = points @ [1, 1j]
        a, b = z[:, [self.first]], z[:, [self.second]]
        return ((2 * z - a - b) / (b - a)).view(float)

    def feature_weights(self, context):
        return context.weights.repeat(2)


# %% [markdown]
# An instance works at once. With no way back from features to points, the model finds one by
# search, with the reconstructor `stress`.

# %%
worms = sw.examples.worms()
model = sw.ShapeModel(representation=Baseline(), n_modes=2).fit(worms)
print(model.fitted_.method.chosen_reconstructor.name, model.explained_variance_ratio_[:3].round(3))

# %% [markdown]
# ## Add `decode` for speed
#
# Here the features are points already, so there is a formula.


# %%
@attrs.frozen
class Bookstein(Baseline):
    def decode(self, features, context):
        return features.reshape(len(features), -1, 2)


# %% [markdown]
# ## Check the laws
#
# `check_representation` tests invariance, units, the round trip and the gradients. It is silent
# when they hold, and names the law when a class claims too much.

# %%
testing.check_representation(Bookstein())


@attrs.frozen
class Boastful(Bookstein):
    @property
    def ignores(self):
        return frozenset({"translation", "rotation", "scale", "reflection"})


try:
    testing.check_representation(Boastful())
except AssertionError as error:
    print(error)

# %% [markdown]
# ## See the difference
#
# The measures are taken on shapes, so features of any kind compare fairly. A short baseline, across
# the worm's width, magnifies the noise in its two landmarks.

# %%
noisy = np.random.default_rng(0).normal(worms.to_array(), 0.5)
methods = {
    "Procrustes": "point-model",
    "long baseline": sw.ShapeModel(representation=Bookstein(0, 6)),
    "short baseline": sw.ShapeModel(representation=Bookstein(3, 9)),
}
print(sw.compare(noisy, methods).summary(n_modes=2))

# %% [markdown]
# To save such a model, or to name the class on the command line, ship it as a plugin:
# see `shipping_a_plugin.py`.
