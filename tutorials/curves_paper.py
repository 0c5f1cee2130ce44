# %% [markdown]
# # The curves paper
#
# Karlsson, Ericsson and Åström, *Parameterisation Invariant Statistical Shape Models*, find
# corresponding points by minimising the model's description length. They show that the standard
# inner product lets the search cheat, and give one that does not.
#
# ## Theorem 1: the standard product bunches the points
#
# These arches are all alike on the left, and ripple differently on the right.

# %%
import matplotlib.pyplot as plt
import numpy as np

import shapewright as sw

x = np.linspace(0, 1, 200)
sizes = np.random.default_rng(0).normal(0, 0.015, (12, 4))
ripples = sizes @ np.sin(np.pi * np.outer([4, 6, 8, 10], x)) * np.clip(2 * x - 1, 0, 1)
arches = sw.ShapeSet.from_arrays([np.c_[x, 0.3 * np.sin(np.pi * x) + r] for r in ripples], "open")

# %% [markdown]
# All four searches start from arc length and move the same seven nodes. Two use the paper's
# guards: a penalty on the mean warp, or a master outline whose warp is fixed.

# %%
few = {"n_points": 64, "search_points": 64}
unguarded = few | {"penalties": []}
models = {
    "standard, no guard": sw.ShapeModel("standard-mdl", representation=unguarded),
    "standard, node penalty": sw.ShapeModel("standard-mdl", representation=few),
    "standard, master": sw.ShapeModel("standard-mdl", representation=unguarded | {"master": "0"}),
    "invariant, no guard": sw.ShapeModel("invariant-mdl", representation=few),
}
_, panels = plt.subplots(2, 2, figsize=(10, 5))
for panel, (name, model) in zip(panels.flat, models.items(), strict=True):
    model.fit(arches)
    for arch in arches:
        panel.plot(*arch.points.T, color="0.8", linewidth=0.7)
    panel.plot(*model.correspondence_[1].T, ".")
    length = sw.Cost.resolve("mdl").value(model.eigenvalues_)
    panel.set(title=f"{name}: description length {length:.1f}", aspect="equal")
    panel.set_axis_off()

# %% [markdown]
# With no guard, the standard product crowds the points together and reports a short description
# of the little that they still cover. The invariant product weights each point by the length that
# it stands for, so crowding gains nothing.
#
# ## The paper's comparison
#
# The first mode of a handwritten g, at ±3 standard deviations:

# %%
letters, truth = sw.examples.as_outlines(sw.examples.letter_g(12))
methods = {name: sw.ShapeModel(name) for name in ("standard-mdl", "invariant-mdl")}

_, panels = plt.subplots(1, 2, figsize=(7, 4))
for panel, (name, model) in zip(panels, methods.items(), strict=True):
    scores = np.array([[0], [-3], [3]]) * np.sqrt(model.fit(letters).eigenvalues_[0])
    for points, style in zip(model.inverse_transform(scores), ["k", "C0--", "C3--"], strict=True):
        panel.plot(*points.T, style, linewidth=1)
    panel.set(title=name, aspect="equal")
    panel.set_axis_off()

# %% [markdown]
# Then the error on letters that had no part in the model or its correspondence. Three folds keep
# this quick; `folds=12` leaves out one letter at a time, as the paper does.

# %%
comparison = sw.compare(letters, methods, truth=truth[:, ::16], folds=3, max_modes=5)
print(comparison)
comparison.plot()
plt.show()
