"""Image search on the public cases, against menpofit, and on generated images.

MENPOFIT_PYTHON names the Python of an environment that has menpofit (see docs/image-search.md).
"""

import json
import os
import runpy
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import measure, measure_command, report
from PIL import Image

import shapewright as sw
from support import SHARED

PEER = os.environ.get("MENPOFIT_PYTHON")
TARGETS = {"hands": 1.40, "cardiac": 0.80, "finger_bones": 0.55}  # pixels, point to curve


class Case:
    def __init__(self, name):
        self.name, self.folder = name, SHARED / "search" / name
        self.scorer = runpy.run_path(str(SHARED / "tools" / "score_search.py"))
        parts = json.loads((self.folder / "case.json").read_text())["parts"]
        self.parts = [(part["points"], "closed" if part["closed"] else "open") for part in parts]
        shapes, points, self.table = (
            pd.read_csv(self.folder / f"{name}.csv", dtype={"shape": str})
            for name in ("shapes", "points", "starts")
        )
        size = (len(shapes), -1, sum(count for count, _ in self.parts), 2)
        self.points = points[["x", "y"]].to_numpy().reshape(size)[:, 0]
        self.starts = self.table[["x", "y"]].to_numpy().reshape(size)
        self.images = np.array([Image.open(self.folder / "images" / name) for name in shapes.image])
        self.folds = [(shapes.fold == fold).to_numpy() for fold in shapes.fold.unique()]

    def scored(self, fits, folder):
        self.table.assign(x=fits[..., 0].ravel(), y=fits[..., 1].ravel()).to_csv(
            folder / "fits.csv"
        )
        mean, median, pointwise, worse = self.scorer["score"](
            self.folder, folder / "fits.csv"
        ).values()
        details = f"median {median:.2f}; point to point {pointwise:.2f}; {worse:.1%} worse"
        return f"{mean:.2f} px ({details})"

    def error(self, fit, truth):
        cuts = np.cumsum([count for count, _ in self.parts])[:-1]
        pieces = zip(np.split(fit, cuts), np.split(truth, cuts), self.parts, strict=True)
        distance = self.scorer["distance_to_polyline"]
        return np.concatenate(
            [distance(a, b, kind == "closed") for a, b, (_, kind) in pieces]
        ).mean()

    def by_peer(self, held, folder):
        """Return menpofit's fits from the starts of one fold, and the seconds that each took."""
        np.savez(
            folder / "job.npz",
            training_images=self.images[~held],
            training_points=self.points[~held],
            images=self.images[held].repeat(self.starts.shape[1], axis=0),
            starts=np.concatenate(self.starts[held]),
        )
        script = Path(__file__).with_name("peer_menpofit.py")
        command = [
            PEER,
            "-I",
            "-Wignore",
            script,
            self.name,
            folder / "job.npz",
            folder / "peer.npz",
        ]
        subprocess.run(command, check=True)
        with np.load(folder / "peer.npz") as result:
            return result["points"].reshape(self.starts[held].shape), list(result["seconds"])


def timed(seconds, function, *arguments):
    began = time.perf_counter()
    result = function(*arguments)
    seconds.append(time.perf_counter() - began)
    return result


def public_case(case, folder):
    ours, edges, peers = (np.empty_like(case.starts) for _ in range(3))
    learning, started, following, unstarted, peer_seconds, errors = [], [], [], [], [], []
    for held in case.folds:
        shapes = sw.ShapeSet.from_arrays(case.points[~held], parts=case.parts, y="down")
        search = timed(learning, sw.ImageSearch().fit, case.images[~held], shapes)
        untrained = sw.ImageSearch(sw.ShapeModel().fit(shapes))
        for i in np.flatnonzero(held):
            for k, start in enumerate(case.starts[i]):
                ours[i, k] = timed(started, search.locate, case.images[i], start).points
                edges[i, k] = timed(following, untrained.locate, case.images[i], start).points
            found = timed(unstarted, search.locate, case.images[i])
            errors.append(case.error(found.points, case.points[i]))
        if PEER:
            peers[held], seconds = case.by_peer(held, folder)
            peer_seconds += seconds
    result, peer = case.scored(ours, folder), ("menpofit: MENPOFIT_PYTHON is not set", None)
    if PEER:
        result += f"; menpofit {case.scored(peers, folder)}"
        peer = "menpofit", np.mean(peer_seconds)
    within = f"{np.sum(np.array(errors) <= 2 * TARGETS[case.name])} of {len(errors)}"
    within += f" within {2 * TARGETS[case.name]:.1f} px (median {np.median(errors):.2f})"
    report(f"{case.name}: learn from a fold", np.median(learning))
    report(f"{case.name}: a fit from a start", np.mean(started), None, *peer, result)
    report(f"{case.name}: the same by edges", np.mean(following), result=case.scored(edges, folder))
    report(f"{case.name}: a fit with no start", np.mean(unstarted), result=within)


def generated(count, side, folder):
    images, shapes = sw.examples.as_images(sw.examples.ventricles(count), side)
    name, search = f"{side} × {side}", sw.ImageSearch()
    measure(f"learn from {count} images of {name}", lambda: search.fit(images, shapes))
    measure(
        f"locate in {name} from a start", lambda: search.locate(images[0], shapes[0].points + 3)
    )
    measure(f"locate in {name} with no start", lambda: search.locate(images[0]).mask)
    (folder / "images").mkdir(parents=True)
    files = [folder / "images" / f"{name}.png" for name in shapes.ids]
    for image, file in zip(images, files, strict=True):
        Image.fromarray(image).save(file, compress_level=1)
    sw.write(shapes.replace(y=None), folder / "shapes.csv")
    options = "--kind", "landmarks", "--images", folder / "images", "-o", folder, "--no-report"
    measure_command(f"`fit --images`, {count} of {name}", "fit", folder / "shapes.csv", *options)
    options = folder / "model.npz", *files[:10], "-o", folder
    measure_command(f"`locate`, 10 of {name}", "locate", *options)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        generated(20, 256, Path(temporary) / "usual")
        generated(200, 810, Path(temporary) / "large")
        for name in TARGETS:
            if SHARED.is_dir():
                public_case(Case(name), Path(temporary))
            else:
                report(name, result="skipped: the folder ../shared is absent")
