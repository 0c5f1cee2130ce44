"""Evaluation, comparison and the checks for plugin authors."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from harness import measure, measure_command
from sklearn.decomposition import PCA

import shapewright as sw
from shapewright import evaluation, examples, testing

MODES = 20


def landmarks(n):
    points = examples.hands(n).to_array()
    chosen = np.linspace(0, points.shape[1] - 1, 56).astype(int)
    return np.random.default_rng(0).normal(points[:, chosen], 0.5)


def one_pca_for_each_fold(features):
    """The peer is given aligned shapes and its fastest solver, and measures only features."""
    errors = []
    for i, shape in enumerate(features):
        pca = PCA(MODES, svd_solver="covariance_eigh").fit(np.delete(features, i, axis=0))
        residual = shape - pca.mean_
        errors.append(residual @ residual - np.cumsum((pca.components_ @ residual) ** 2))
    return np.sqrt(np.array(errors) / 56).mean(axis=0)


def of_landmarks(n):
    points = landmarks(n)
    aligned = sw.geometry.align(points, sw.geometry.procrustes_mean(points))
    peer = partial(one_pca_for_each_fold, aligned.reshape(n, -1))
    ours = partial(evaluation.generalisation, "point-model", points, max_modes=MODES)
    result = f"error {ours().mean[-1]:.5f}; peer {peer()[-1]:.5f}"
    measure(f"Leave-one-out, {n} × 56, {MODES} modes", ours, "scikit-learn", peer, result)
    for each in evaluation.compactness, evaluation.specificity:
        measure(f"{each.__name__}, {n} × 56", partial(each, "point-model", points))


def of_outlines(n, folder):
    shapes, truth = examples.as_outlines(examples.hands(n))
    model = sw.ShapeModel().fit(shapes)
    error = partial(evaluation.landmark_error, model.correspondence_, shapes, truth[:, ::10])
    measure(f"landmark_error, {n} outlines", error)
    unseen = partial(evaluation.reconstruction_error, model, shapes)
    measure(f"reconstruction_error, {n} outlines", unseen)
    methods = ["arc-length", "elastic-mdl"]
    if n < 100:
        measure(f"sw.compare, two methods, {n} outlines", partial(sw.compare, shapes, methods))
    sw.write(shapes, folder / "shapes.csv")
    arguments = [folder / "shapes.csv", "--kind", "open", *(f"--method={m}" for m in methods)]
    measure_command(f"compare, two methods, {n} outlines", "compare", *arguments, "-o", folder)


if __name__ == "__main__":
    for count in 200, 2000:
        of_landmarks(count)
    with tempfile.TemporaryDirectory() as scratch:
        for count in 30, 300:
            of_outlines(count, Path(scratch))
    measure("testing.check_representation", partial(testing.check_representation, "chords"))
