"""Fitting and using models as they grow, and the start-up of the command line."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import best_time, measure, measure_command, report, run_python
from sklearn.decomposition import PCA

import shapewright as sw


def numpy_procrustes(points):
    z = points[..., 0] + 1j * points[..., 1]
    z -= z.mean(axis=1, keepdims=True)
    z /= np.linalg.norm(z, axis=1, keepdims=True)
    mean = z[0]
    for _ in range(3):
        turns = z.conj() @ mean
        z *= (turns / np.abs(turns))[:, None]
        mean = z.mean(axis=0)
    return PCA().fit(z.view(float))


def landmarks():
    rng = np.random.default_rng(0)
    for n in 10_000, 100_000:
        mean, modes = rng.normal(size=(68, 2)), rng.normal(size=(8, 68, 2))
        points = mean + np.tensordot(rng.normal(0, 0.05, (n, 8)), modes, 1)
        points += rng.normal(0, 0.01, points.shape)
        ours, peer = (lambda f=f, x=points: f(x) for f in (sw.ShapeModel().fit, numpy_procrustes))
        measure(f"Procrustes and PCA, {n:,} × 68", ours, "numpy and scikit-learn", peer)
    solid = rng.normal(size=(68, 3)) + rng.normal(0, 0.05, (10_000, 68, 3))
    measure("Procrustes and PCA, 10,000 × 68 in 3-D", lambda: sw.ShapeModel().fit(solid))


def traced(n):
    return sw.examples.as_outlines(sw.examples.ventricles(n, seed=5), noise=0.001)[0]


def outlines(folder):
    for n in 30, 1000, 10_000:
        shapes, model = traced(n), sw.ShapeModel()
        measure(f"fit {n:,} outlines", lambda m=model, s=shapes: m.fit(s))
        if n < 10_000:
            measure(f"transform {n:,} outlines", lambda m=model, s=shapes: m.transform(s))
    measure("sample 10,000 outlines", lambda: model.sample(10_000, seed=0))
    measure("save a model of 10,000", lambda: model.save(folder / "big.npz"))
    measure("load it", lambda: sw.load(folder / "big.npz"))
    measure("transform one outline", lambda: model.transform(shapes[0]))
    shapes, times = traced(1000), []
    for threads in "2", "1":
        os.environ["SHAPEWRIGHT_THREADS"] = threads
        times.append(min(best_time(lambda: sw.ShapeModel().fit(shapes)) for _ in range(2)))
    del os.environ["SHAPEWRIGHT_THREADS"]
    report("fit 1,000 outlines, two threads", times[0], peer="one thread", peer_seconds=times[1])
    for count in 2000, 20_000, 200_000:
        lines = [sw.geometry.resample(shape.points, count, True) for shape in traced(30)]
        dense = sw.ShapeSet.from_arrays(lines, "closed")
        measure(f"fit 30 outlines of {count:,} points", lambda s=dense: sw.ShapeModel().fit(s))


def commands(folder):
    measure_command("shapewright --help", "--help")
    later = measure_command("shapewright demo", "demo", "-o", folder / "demo")
    start, empty = time.perf_counter(), {"NUMBA_CACHE_DIR": str(folder / "cache")}
    peak = run_python("-m", "shapewright", "demo", "-o", folder / "demo", env=os.environ | empty)
    first = time.perf_counter() - start
    result = f"compiling is {first / later - 1:.1f} later runs"
    report("the very first demo", first, peak, result=result)
    for n in 30, 1000, 10_000:
        sw.write(traced(n), table := folder / f"{n}.csv")
        fit = "fit", table, "--kind", "closed", "-o", folder / "out"
        peer = {
            "peer": "import fdasrsf",
            "peer_function": lambda: run_python("-c", "import fdasrsf"),
        }
        measure_command(
            f"shapewright fit --no-report, {n:,}", *fit, "--no-report", **peer if n == 30 else {}
        )
    model = folder / "out/model.npz"
    measure_command(
        "shapewright sample -n 1000", "sample", model, "-n", 1000, "-o", folder / "s.csv"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        landmarks()
        outlines(Path(scratch))
        commands(Path(scratch))
