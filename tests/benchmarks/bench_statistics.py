"""Permutation tests, inspection, missing landmarks, the report and the plots."""

import io
import shutil
import tempfile
from pathlib import Path

import attrs
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from harness import best_time, measure, measure_command, report

import shapewright as sw
from shapewright import geometry, plots
from support import SHARED

matplotlib.use("agg")


def family(n, p, seed=0):
    rng = np.random.default_rng(seed)
    lines = sw.examples.ventricles(n, seed).to_array()
    points = rng.normal(lines[:, np.arange(p) * 200 // p], 0.2)
    columns = {name: rng.choice(["a", "b"], n) for name in ("sex", "site")}
    return sw.ShapeSet.from_arrays(points, parts=[(p, "closed")], covariates=columns)


def anew(model):
    """Forget the calibration, which is otherwise worked out only once."""
    model._fitted = attrs.evolve(model.fitted_)
    return model


def permutations(model):
    n, columns = len(model.ids_), model.fitted_.covariates
    y = model.fitted_.space.encode(model.correspondence_)
    sex, site, rng = columns["sex"] == "a", columns["site"] == "a", np.random.default_rng(0)
    x = np.column_stack([np.ones(n), sex, site, sex & site])
    for formula, counts in ("sex", [1, 2]), ("sex * site", [1, 2, 3, 4]):
        left = [y - x[:, :k] @ np.linalg.lstsq(x[:, :k], y)[0] for k in counts[:-1]]

        def refit(left=left, counts=counts):
            """One permutation: the full model, refitted to each term's permuted residuals."""
            order = rng.permutation(n)
            return [np.linalg.lstsq(x[:, : counts[-1]], residuals[order]) for residuals in left]

        report(
            f"999 permutations, {formula}, {n:,} × 256",
            best_time(lambda formula=formula: model.regress(formula)),
            peer="lstsq for each (timed on 7)",
            peer_seconds=999 * best_time(refit),
        )
    result = model.regress("sex * site")
    measure(f"pairwise and predict, {n:,}", lambda: (result.pairwise("sex"), result.predict()))


def opening(path):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        return best_time(lambda: page.goto(path.as_uri()), 3)


def figures(model, shapes):
    ends = model.mean_, shapes[0].points
    for ax in (
        plots.shapes(shapes),
        *(plot(model) for plot in (plots.aligned, plots.modes, plots.scree, plots.correspondence)),
        plots.morphospace(model, colour="sex"),
        plots.differences(model, *ends),
        plots.deformation_grid(model, *ends),
    ):
        ax.figure.savefig(io.BytesIO())
    plt.close("all")


def answers(n, folder):
    shapes, fresh = family(n, 256), family(n // 10, 256, seed=1)
    model, page = sw.ShapeModel().fit(shapes), folder / "report.html"
    permutations(model)
    measure(f"calibrate on {n:,} × 256", lambda: anew(model).inspect())
    measure(f"inspect {len(fresh):,}", lambda: model.inspect(fresh))
    measure(f"nearest plausible to {len(fresh):,}", lambda: model.nearest_plausible(fresh))
    given = {j: fresh[0].points[j] for j in range(0, 256, 32)}
    measure(f"posterior, model of {n:,}", lambda: model.posterior(given).spread)
    model.report(page)
    size = f"{page.stat().st_size / 1e6:.1f} MB"
    measure(f"report of {n:,}, once calibrated", lambda: model.report(page), result=size)
    if shutil.which("chromium"):
        report(f"open the report of {n:,} in Chromium", opening(page))
    report(f"eight plots of {n:,}, saved", best_time(lambda: figures(model, shapes), 2))
    saved, new, table = folder / "model.npz", folder / "new.tps", folder / "covariates.csv"
    model.save(saved)
    sw.write(fresh, new)
    sw.write_table({"shape": shapes.ids, **shapes.covariates}, table)
    measure_command(f"score {len(fresh):,} by {n:,}", "score", saved, new, "-o", folder / "s.csv")
    measure_command(f"regress {n:,}", "regress", saved, "sex * site", "--covariates", table)


def missing(name, truth):
    hidden = np.random.default_rng(0).random(truth.shape[:2]) < 0.1
    gappy, model = np.where(hidden[..., None], np.nan, truth), sw.ShapeModel()
    seconds = best_time(lambda: model.fit(gappy), 2)
    mean = np.column_stack([geometry.procrustes_mean(truth) @ [1, 1j], np.ones(truth.shape[1])])
    pairs = zip(truth @ [1, 1j], ~hidden, strict=True)
    plain = np.array([mean @ np.linalg.lstsq(mean[seen], z[seen])[0] for z, seen in pairs])
    ours, theirs = (
        abs(z - truth @ [1, 1j])[hidden].mean() for z in (model.correspondence_ @ [1, 1j], plain)
    )
    result = f"{ours / theirs:.2f} of the aligned mean's error"
    report(f"fit with a tenth missing, {name}", seconds, result=result)


def dents(name):
    """Dents are Gaussian, 3% of the radius deep, with a deviation of 1% of the length."""

    def traced(n, seed):
        return sw.examples.as_outlines(sw.examples.FAMILIES[name](n, seed), seed, noise=0.002)

    rng, model = np.random.default_rng(0), sw.ShapeModel().fit(traced(300, 0)[0])
    ordinary = model.inspect(traced(1000, 1)[0])
    lines, centres, closed = [], [], model.fitted_.kind == "closed"
    for truth in traced(200, 2)[1]:
        z, place = geometry.resample(truth, 256, closed) @ [1, 1j], rng.integers(12, 244)
        along, radius = np.gradient(z), z.std()
        depth = 0.03 * radius * np.exp(-0.5 * ((np.arange(256) - place) / 2.56) ** 2)
        lines.append(
            rng.normal((z + 1j * depth * along / abs(along))[:, None].view(float), 0.002 * radius)
        )
        centres.append(place)
    seen = model.inspect(lines)
    worst = seen.correspondence.points[np.arange(200), seen.worst]
    places = np.linalg.norm(np.array(lines) - worst[:, None], axis=2).argmin(axis=1)
    found = np.mean((seen.p < 0.05) & (abs(places - centres) <= 0.02 * 256))
    result = (
        f"{np.mean(ordinary.p < 0.05):.1%} of ordinary under 0.05; {found:.1%} of dents located"
    )
    report(f"inspect {name}, trained on 300", result=result)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for count in 1000, 10_000:
            answers(count, Path(scratch))
    if SHARED.is_dir():
        missing("hands", sw.read(SHARED / "data/hands/points.csv", kind="landmarks").to_array())
    for count in 300, 3000:
        missing(f"{count:,} × 68", family(count, 68).to_array())
    for name in "ventricles", "hands":
        dents(name)
