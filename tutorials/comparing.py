# %% [markdown]
# # Comparing combinations
#
# A method is one choice for each of five strategies. `sw.compare` tries several on one set, with
# the same folds and the same convention for size, and measures them all on shapes.
#
# ## Named methods
#
# Generated outlines come with true landmarks, so the correspondence itself can be judged too.

# %%
import matplotlib.pyplot as plt

import shapewright as sw

outlines, truth = sw.examples.as_outlines(sw.examples.hands(15))
comparison = sw.compare(
    outlines, ["arc-length", "elastic-mdl"], truth=truth[:, ::12], folds=3, max_modes=5
)
print(comparison)
comparison.plot()

# %% [markdown]
# Higher compactness is better, and for the rest lower is better. Distances are shares of the
# shape's RMS radius, and the landmark error is in per cent of the outline's length.
#
# ## A grid
#
# Each method is crossed with every combination of the grid. A combination that makes no sense
# gets a row with the reason, and the others still run.

# %%
worms = sw.examples.worms()
grid = {
    "representation": ["landmarks", "chords"],
    "reconstructor": ["linear", "gauss-newton", "classical-mds"],
}
comparison = sw.compare(worms, grid=grid, max_modes=4)
table = comparison.table(n_modes=2)
print(table.dropna()[["method", "generalisation", "generalisation_se"]].to_string(index=False))
print(next(iter(comparison.failures.values())))

# %% [markdown]
# ## Is a difference real?
#
# Every method is tested on the same shapes, so compare them shape by shape. A difference within
# two of its standard errors, as here, may be chance.

# %%
points = comparison.results["point-model, representation=landmarks, reconstructor=linear"]
chords = comparison.results["point-model, representation=chords, reconstructor=gauss-newton"]
gap = sw.evaluation.Estimate.of(points.generalisation.values - chords.generalisation.values)
print(f"Landmarks minus chords: {gap.mean[2]:.4f} ± {gap.standard_error[2]:.4f} at two modes")

# %% [markdown]
# `save` writes the table and the figure, as `shapewright compare` does.

# %%
comparison.save("comparison", n_modes=2)
plt.show()
