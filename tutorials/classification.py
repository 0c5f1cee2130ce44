# %% [markdown]
# # Telling groups apart
#
# A `ShapeModel` is a scikit-learn transformer, so any classifier can follow it in a pipeline.
# Cross-validation then learns the correspondence, the alignment and the modes inside each fold,
# and the shapes that are held out are matched to a model that has never seen them. Scores taken
# from one model of all the shapes would let the test shapes help to train it.

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

import shapewright as sw
from shapewright import plots

# %% [markdown]
# The shapes are traced ventricles, each with its own pose, start point and direction. They vary
# most in width, but the two groups differ only in the valve.

# %%
landmarks = sw.examples.ventricles(48)
shapes, _ = sw.examples.as_outlines(landmarks, noise=0.002)
valve = np.where(landmarks.covariates["valve"] > 0.04, "open", "shut")

# %% [markdown]
# The splitter takes a list of shapes, whose outlines need not have equal numbers of points.

# %%
pipeline = make_pipeline(sw.ShapeModel(n_modes=4), LinearDiscriminantAnalysis())
folds = StratifiedKFold(4, shuffle=True, random_state=0)
accuracy = cross_val_score(pipeline, list(shapes), valve, cv=folds)
print(f"Accuracy on shapes held out: {accuracy.mean():.0%}")
assert accuracy.mean() > 0.85

# %% [markdown]
# To see what the classifier uses, fit it on everything and draw the difference between the means
# of the groups. `regress` tests that difference. With `standardise` it weighs the modes equally, as
# the classifier does, and not by their variance.

# %%
model = pipeline.fit(shapes, valve)[0]
result = model.regress("valve", {"valve": valve}, standardise=True)
print(result)

figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.5), layout="constrained")
plots.morphospace(model, left, colour=valve)
plots.differences(model, result.predict(valve="shut"), result.predict(valve="open"), right)
plt.show()

# %% [markdown]
# A new outline is matched, scored and classified in one call.

# %%
new, _ = sw.examples.as_outlines(sw.examples.ventricles(3, seed=1), seed=1)
print(dict(zip(new.ids, pipeline.predict(new).tolist(), strict=True)))
