# %% [markdown]
# # The chord paper
#
# A chord model describes a shape by the distances between all pairs of its points. It needs no
# alignment, and whatever is rigid in a family shows as chords that do not vary. This tutorial
# reruns the paper's two experiments on generated shapes, then takes up its open problem.

# %%
import matplotlib.pyplot as plt
import numpy as np

import shapewright as sw


def draw_rows(rows, title):
    """Draw a labelled row of polygons for each entry of `rows`, all to one scale."""
    ax = plt.subplots(layout="constrained")[1]
    cell = 1.1 * np.ptp(np.concatenate(list(rows.values())), axis=(0, 1))
    for row, shapes in enumerate(rows.values()):
        for column, points in enumerate(shapes):
            ax.fill(*(points + cell * [column, -row]).T, fill=False)
    ax.set(title=title, aspect="equal", xticks=[], frame_on=False)
    ax.set_yticks(-cell[1] * np.arange(len(rows)), list(rows))


def draw_modes(model, title):
    steps = np.linspace(-2, 2, 5)[:, None]
    modes = np.diag(np.sqrt(model.eigenvalues_[: model.n_modes_]))
    rows = {f"b{k}": model.inverse_transform(steps * mode) for k, mode in enumerate(modes, 1)}
    draw_rows(rows, f"{title}, from −2 to +2 standard deviations")


# %% [markdown]
# ## Worms
#
# 21 worms of 12 points, so 66 chords, vary in length and curvature but not in width. Two modes
# explain 98% of the variance. A small third bends the two ends opposite ways.

# %%
worms = sw.examples.worms()
model = sw.ShapeModel("chord-model", n_modes=3).fit(worms)
print("Per cent of variance:", (100 * model.explained_variance_ratio_[:4]).round(1))
draw_modes(model, "Worms")

# %% [markdown]
# The model finds the constant width unaided. It finds the symmetry too: the diagonals of the
# segments vary, but the differences between them do not.

# %%
found = sw.invariants(model)
print(found)
found.plot()

# %% [markdown]
# Generated chords are not quite those of any polygon, so points are fitted to them. The fit
# weights each chord by how little it varies, which keeps the width. Classical scaling does not.

# %%
for reconstructor in "stress", "classical-mds":
    new = sw.ShapeModel("chord-model", reconstructor=reconstructor).fit(worms).sample(200, seed=0)
    widths = np.linalg.norm(new[:, 1:6] - new[:, :6:-1], axis=2)
    print(f"{reconstructor}: widths from {widths.min():.2f} to {widths.max():.2f}")

# %% [markdown]
# ## Ventricles
#
# Each traced outline has its own start, direction and number of points. Four control points (the
# apex, the corners of the base and the valve) and 14 between them make them correspond. Chords
# keep size, which becomes the first mode.

# %%
outlines, truth = sw.examples.as_outlines(sw.examples.ventricles())
ventricles = sw.resample_between(outlines, truth[:, [0, 80, 100, 120]], between=14)
model = sw.ShapeModel("chord-model", n_modes=4).fit(ventricles)
print("Correlation of b1 with size:", np.corrcoef(model.scores_[:, 0], model.sizes_)[0, 1].round(3))

# %%
upright = sw.resample_between(sw.examples.ventricles(), [0, 80, 100, 120], between=14)
draw_modes(sw.ShapeModel("chord-model", n_modes=4).fit(upright), "Ventricles")

# %% [markdown]
# ## A part that rotates
#
# A hinge varies in one way, but its chords follow a curve, which takes two linear modes. Their
# scores are uncorrelated, yet far from independent. Drawn independently they land off the curve,
# where no hinge is. A mixture of Gaussians follows it.

# %%
model = sw.ShapeModel(representation="chords").fit(sw.examples.hinges())
samples = {
    "independent": model.sample(300, seed=0),
    "mixture": model.sample(300, seed=0, mixture=True),
}
ax = plt.subplots(layout="constrained")[1]
for name, shapes in samples.items():
    ax.plot(*model.transform(shapes).T, ".", label=name)
ax.plot(*model.scores_.T, "k+", label="training")
ax.set(xlabel="b1", ylabel="b2")
ax.legend()

# %% [markdown]
# These are the five of each 300 that are farthest from any true hinge.

# %%
true = sw.examples.hinges(500, seed=1).to_array()
worst = {}
for name, shapes in samples.items():
    distances = sw.geometry.procrustes_distances(shapes, true).min(axis=1)
    print(f"{name}: median {np.median(distances):.1%} of the radius from a true hinge")
    worst[name] = shapes[np.argsort(distances)[-5:]]
draw_rows(worst, "The least plausible samples")
