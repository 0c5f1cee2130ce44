"""Reconstruction from chords against scipy, and everything else that a chord model does."""

import tempfile
from pathlib import Path

import numpy as np
from harness import best_time, measure, measure_command, report, run_python
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform

import shapewright as sw
from shapewright import examples, geometry
from shapewright.runtime import one_blas_thread

PEER = "scipy L-BFGS-B from classical MDS"
LARGE = """
import numpy as np, shapewright as sw
hands = sw.examples.hands(200).to_array()
shapes = np.array([sw.geometry.resample(hand, 500, closed=False) for hand in hands])
model = sw.ShapeModel(method={!r}, representation="chords").fit(shapes)
model.transform(shapes), model.sample(200, seed=0)
"""


def hands(n, points):
    return np.array([geometry.resample(h, points, False) for h in examples.hands(n).to_array()])


def ventricles(n):
    return sw.resample_between(examples.ventricles(n), [0, 80, 100, 120], between=14)


@one_blas_thread()
def peer(all_lengths, weights, p):
    """Written for speed: complex points, and chords picked by index."""
    (first, second), found = np.triu_indices(p, 1), []
    centring, table = np.eye(p) - 1 / p, np.zeros((p, p), complex)
    upper = first * p + second

    def stress(x, wanted):
        points = x.view(complex)
        chords = points.take(first) - points.take(second)
        lengths = np.abs(chords)
        pulls = weights * (lengths - wanted)
        table.ravel()[upper] = chords * (2 * pulls / (lengths + 1e-300))
        return pulls @ (lengths - wanted), (table.sum(axis=1) - table.sum(axis=0)).view(float)

    def stress_by_pdist(x, wanted):  # the faster from about 60 points
        points = x.reshape(p, 2)
        lengths = pdist(points)
        pulls = weights * (lengths - wanted)
        forces = squareform(2 * pulls / (lengths + 1e-300), checks=False)
        gradient = forces.sum(axis=1)[:, None] * points - forces @ points
        return pulls @ (lengths - wanted), gradient.ravel()

    function = stress if p < 60 else stress_by_pdist
    for wanted in all_lengths:
        values, vectors = np.linalg.eigh(-centring @ squareform(wanted**2) @ centring / 2)
        start = (vectors[:, -2:] * np.sqrt(values[-2:])).ravel()
        found.append(minimize(function, start, (wanted,), "L-BFGS-B", True).x.reshape(p, 2))
    return found


def reconstruction(name, shapes, count, peer_count):
    """Times are for one shape of a batch. Ours include the way from scores and the final pose."""
    model = sw.ShapeModel(representation="chords").fit(shapes)
    space, p = model.fitted_.space, len(model.mean_)
    scores = np.random.default_rng(0).normal(0, space.deviations, (count, model.n_modes_))
    lengths = space.features(scores[:peer_count]).clip(0)
    weights = 1 / np.maximum(space.spread, 0.01 * space.unit)

    def stresses(found):
        return np.square([pdist(points) for points in found[:peer_count]] - lengths) @ weights

    ratios = stresses(model.inverse_transform(scores)) / stresses(peer(lengths, weights, p))
    report(
        f"gauss-newton, {name}, {p} points, one of {count:,}",
        best_time(lambda: model.inverse_transform(scores)) / count,
        peer=PEER,
        peer_seconds=best_time(lambda: peer(lengths, weights, p), 3) / peer_count,
        result=f"stress ÷ peer's: median {np.median(ratios):.6f}, worst {ratios.max():.6f}",
    )


def other_reconstructors(shapes, count):
    for options in (
        {"method": "chord-model"},
        {"reconstructor": "stress"},
        {"reconstructor": "classical-mds"},
        {"reconstructor": "stress", "optimiser": "coordinate-search"},
    ):
        model = sw.ShapeModel(representation="chords", **options).fit(shapes)
        n = max(count // 50, 2) if "optimiser" in options else count
        job = f"{', '.join(options.values())}, {n} shapes of {len(model.mean_)} points"
        measure(job, lambda model=model, n=n: model.sample(n, seed=0))


def analysis(n, points):
    model = sw.ShapeModel(representation="chords").fit(hands(n, points))
    measure(f"invariants and their summary, {n} × {points}", lambda: repr(sw.invariants(model)))
    measure(f"sample 100 from a mixture, {n} × {points}", lambda: model.sample(100, mixture=True))
    outlines, truth = examples.as_outlines(examples.ventricles(n))
    controls = truth[:, [0, 80, 100, 120]]
    measure(
        f"resample_between, {n} outlines",
        lambda: sw.resample_between(outlines, controls, between=points - 4),
    )


def commands(n, folder):
    table, out = folder / f"{n}.csv", folder / str(n)
    sw.write(ventricles(n), table)
    options = "--kind", "landmarks", "--method", "chord-model", "--no-report"
    measure_command(f"`fit --method chord-model`, {n} × 18", "fit", table, "-o", out, *options)
    options = "-n", n, "--mixture", "-o", folder / f"new{n}.csv"
    measure_command(f"`sample --mixture`, {n} shapes", "sample", out / "model.npz", *options)


if __name__ == "__main__":
    # Processes come first: a child's peak memory counts from its parent's.
    for method in "point-model", "chord-model":
        job = "200 × 500: fit, transform, sample 200, as a process, by "
        job += "gauss-newton" if method == "point-model" else "steepest descent"
        peak = run_python("-c", LARGE.format(method))
        report(job, megabytes=peak, result="limit 1000 MB")
    with tempfile.TemporaryDirectory() as name:
        commands(66, Path(name))
        commands(660, Path(name))
    reconstruction("worms", examples.worms(), 2000, 200)
    reconstruction("hinges", examples.hinges(), 1000, 100)
    reconstruction("ventricles", ventricles(66), 2000, 200)
    reconstruction("hands", hands(40, 56), 1000, 100)
    reconstruction("hands", hands(40, 200), 200, 20)
    reconstruction("hands", hands(40, 500), 40, 4)
    other_reconstructors(examples.worms(), 200)
    other_reconstructors(hands(40, 120), 20)
    analysis(60, 56)
    analysis(600, 560)
