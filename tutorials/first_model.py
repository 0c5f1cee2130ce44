# %% [markdown]
# # A first model
#
# Thirty outlines of hands go in, each with its own pose, size, direction and number of points.
# A model of their variation comes out. For files of your own, start with
# `shapes = sw.read("outlines.csv", kind="open")`.

# %%
import matplotlib.pyplot as plt
import numpy as np

import shapewright as sw

outlines, _ = sw.examples.as_outlines(sw.examples.hands(33))
shapes, unseen = outlines[:30], outlines[30:]
print(shapes)

# %% [markdown]
# `fit` finds points that mean the same on every outline, aligns them, and finds the modes.

# %%
model = sw.ShapeModel(n_modes=5).fit(shapes)
print(model)

# %% [markdown]
# ## Check the correspondence
#
# `correspondence_` is in each outline's own coordinates. A colour should mark the same place on
# every hand.

# %%
_, panels = plt.subplots(1, 4, figsize=(10, 3))
for panel, shape, points in zip(panels, shapes, model.correspondence_, strict=False):
    panel.plot(*shape.points.T, color="0.7", zorder=0)
    panel.scatter(*points[::8].T, c=np.arange(len(points[::8])), cmap="turbo", s=14)
    panel.set(title=shape.id, aspect="equal")
    panel.set_axis_off()

# %% [markdown]
# ## Look at the modes
#
# A shape is the mean plus a score for each mode. `inverse_transform` turns scores into points.

# %%
_, panels = plt.subplots(1, 3, figsize=(10, 3.5))
for k, panel in enumerate(panels):
    scores = np.outer([-2, 0, 2], np.eye(5)[k] * np.sqrt(model.eigenvalues_[k]))
    for points, style in zip(model.inverse_transform(scores), ["C0", "k", "C3"], strict=True):
        panel.plot(*points.T, style, linewidth=1)
    share = model.explained_variance_ratio_[k]
    panel.set(title=f"Mode {k + 1}, {share:.0%}, at ±2 SD", aspect="equal")
    panel.set_axis_off()

# %% [markdown]
# These hands were generated, so we know what was varied, and can see which mode found it.

# %%
for name, values in shapes.covariates.items():
    correlations = [abs(np.corrcoef(values, column)[0, 1]) for column in model.scores_.T]
    print(f"{name}: mode {np.argmax(correlations) + 1}, |r| = {max(correlations):.2f}")

# %% [markdown]
# ## Use it
#
# A saved model scores outlines that it has never seen, and generates new ones.

# %%
model.save("hands.npz")
model = sw.load("hands.npz")
print(model.transform(unseen).round(3))

_, panels = plt.subplots(1, 4, figsize=(10, 3))
for panel, points in zip(panels, model.sample(4, seed=0), strict=True):
    panel.plot(*points.T)
    panel.set(title="generated", aspect="equal")
    panel.set_axis_off()
plt.show()
