# %% [markdown]
# # Finding shapes in noisy images
#
# A boundary that no threshold or edge detector could trace can still be found, if the search only
# considers shapes that the model thinks plausible. This tutorial finds worms and ventricles in
# generated images, first after learning from examples and then with none.

# %%
import matplotlib.pyplot as plt
import numpy as np

import shapewright as sw


def show(images, results):
    _, axes = plt.subplots(1, len(images), figsize=(3 * len(images), 3.2), layout="constrained")
    for ax, image, found in zip(axes, images, results, strict=True):
        ax.imshow(image, cmap="gray")
        for line in found.lines:
            ax.plot(*found.points[line].T, color="cyan" if found.confidence > 0.5 else "orange")
        ax.set(title=f"confidence {found.confidence:.2f}", xticks=[], yticks=[])


def error(found, shape):
    """The mean distance in pixels from the points found to the true outline."""
    return sw.geometry.nearest_places(shape.points, found.points, closed=True)[1].mean()


# %% [markdown]
# ## Worms, with a chord model
#
# Each worm lies anywhere and points any way, and the noise is more than half its contrast. `fit`
# learns the shape model and the look of the boundary. With no start, `locate` searches the whole
# image. The last image holds only noise, and its confidence says so.

# %%
images, worms = sw.examples.as_images(sw.examples.worms(23, points=24), side=128, noise=0.6)
search = sw.ImageSearch(sw.ShapeModel(representation="chords")).fit(images[:20], worms[:20])

unseen = [*images[20:], np.random.default_rng(0).normal(size=(128, 128))]
results = [search.locate(image) for image in unseen]
show(unseen, results)

errors = [error(found, worm) for found, worm in zip(results, worms[20:], strict=False)]
print("Errors in pixels:", np.round(errors, 2))
assert max(errors) < 0.7
assert results[-1].confidence < 0.5 < results[0].confidence

# %% [markdown]
# ## Video
#
# One frame's result is the next one's start, which is many times quicker than a whole search.

# %%
found = results[0]
for step in range(1, 4):
    found = search.locate(np.roll(images[20], 3 * step, axis=1), start=found)
    print(f"Frame {step}: the centre is at {found.centre.round(1)}")

# %% [markdown]
# ## Ventricles, from masks
#
# Nobody has to place landmarks. Here the shapes are written as masks and read back as plain
# outlines, and the model finds their correspondence.

# %%
images, ventricles = sw.examples.as_images(sw.examples.ventricles(19), noise=0.8, turned=False)
sw.write(ventricles[:16], "ventricle-masks", format="masks")
search = sw.ImageSearch().fit(images[:16], sw.read("ventricle-masks"))

results = [search.locate(image) for image in images[16:]]
show(images[16:], results)
for found, ventricle in zip(results, ventricles[16:], strict=True):
    print(f"Area {found.mask.sum()} pixels, error {error(found, ventricle):.2f}")
    assert error(found, ventricle) < 0.7

# %% [markdown]
# What was learnt is saved with the model. `shapewright locate` takes the same file.

# %%
search.save("ventricles.npz")
print(sw.ImageSearch.load("ventricles.npz").locate(images[16]))

# %% [markdown]
# ## With no training images
#
# Any fitted model can follow edges. That needs a clearer image, and it helps to say whether the
# object is bright or dark.

# %%
model = sw.ShapeModel().fit(sw.examples.ventricles(30))
search = sw.ImageSearch(model, appearance={"name": "edges", "inside": "bright"})

images, ventricles = sw.examples.as_images(sw.examples.ventricles(2, seed=1), side=128, noise=0.3)
results = [search.locate(image, size=(20, 40)) for image in images]
show(images, results)
assert max(map(error, results, ventricles)) < 0.5
