"""The truth and speed of the default correspondence, on the shared cases, beside fdasrsf."""

import contextlib
import io
import time

import contourpy
import numpy as np
from harness import best_time, report
from threadpoolctl import threadpool_limits

import families
import shapewright as sw
from cases import PEER_BEST, case, score
from shapewright import evaluation, geometry

REAL_CLOSED = ["chest_hearts", "drawn_hearts", "finger_bones", "mouse_vertebrae", "right_lungs"]


def geometric_mean(values):
    return float(np.exp(np.log(list(values)).mean()))


def fdasrsf_seconds(name):
    """Its fastest setting, helped with one direction and start, on as many points as we get."""
    import fdasrsf

    shapes, count = case(name), len(case(name)[0].points)
    helped = sw.ShapeModel("arc-length").fit(shapes).correspondence_
    lines = [geometry.resample(line, count, shapes.kind == "closed") for line in helped]
    start = time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), threadpool_limits(1):
        curves = fdasrsf.fdacurve(np.transpose(lines).copy(), mode="O", N=count)
        curves.karcher_mean(cores=1, method="RBFGS")
        curves.srvf_align(method="RBFGS")
    return time.perf_counter() - start


def cases():
    errors, ours, theirs = {}, 0, 0
    for name, best in PEER_BEST.items():
        errors[name] = score(name, sw.ShapeModel().fit(case(name)).correspondence_)
        seconds, peer = (
            best_time(lambda n=name: sw.ShapeModel().fit(case(n))),
            fdasrsf_seconds(name),
        )
        ours, theirs = ours + seconds, theirs + peer
        result = f"{errors[name]:.3f} ({best:.3f})"
        report(name, seconds, peer="fdasrsf", peer_seconds=peer, result=result)
    result = f"{geometric_mean(errors.values()):.3f} ({geometric_mean(PEER_BEST.values()):.3f})"
    report("all eight", ours, peer="fdasrsf", peer_seconds=theirs, result=result)
    return errors


def disguised_error(name, seed):
    shapes, rng = case(name), np.random.default_rng(seed)
    order, sizes = rng.permutation(len(shapes)), rng.uniform(0.1, 10, len(shapes))
    closed = shapes.kind == "closed"
    arrays = [families.relisted(shapes[i].points * sizes[i], rng, closed) for i in order]
    found = sw.ShapeModel().fit(sw.ShapeSet.from_arrays(arrays, shapes.kind)).correspondence_
    return score(name, found[order.argsort()] / sizes[:, None, None])


def rasterised_error(name, pixels=200):
    def traced(points):
        corner, zoom = points.min(axis=0), pixels / np.ptp(points, axis=0).max()
        mask = geometry.filled([(points - corner) * zoom + 2.3], (pixels + 6, pixels + 6))
        line = max(contourpy.contour_generator(z=mask.astype(float)).lines(0.5), key=len)
        return (line - 2.3) / zoom + corner

    shapes = sw.ShapeSet.from_arrays([traced(shape.points) for shape in case(name)], "closed")
    return score(name, sw.ShapeModel().fit(shapes).correspondence_)


def stability(errors):
    whole = geometric_mean(errors.values())
    means = [geometric_mean(disguised_error(name, seed) for name in errors) for seed in range(3)]
    changes = ", ".join(f"{mean / whole - 1:+.1%}" for mean in means)
    report("shuffled, rescaled, restarted and reversed, three times", result=changes)
    ratio = geometric_mean(rasterised_error(name) / errors[name] for name in REAL_CLOSED)
    report("real closed cases, traced from masks of 200 pixels", result=f"{ratio - 1:+.1%}")


def unseen():
    ratios = []
    for family in sw.examples.hands, sw.examples.ventricles, sw.examples.box_bumps, families.hearts:
        true = family(60, 7)
        shapes, truth = sw.examples.as_outlines(true, 7, noise=0.002)
        together = sw.ShapeModel().fit(shapes[30:]).correspondence_
        matched = sw.ShapeModel().fit(shapes[:30]).match(shapes[30:]).points
        both = [
            evaluation.landmark_error(p, shapes[30:], truth[30:, ::8]) for p in (matched, together)
        ]
        ratios.append(f"{family.__name__} {both[0].mean / both[1].mean - 1:+.0%}")
    report("30 unseen outlines, against fitting them together", result=", ".join(ratios))
    ratios = []
    for name in PEER_BEST:
        shapes = case(name)
        halves = shapes[::2], shapes[1::2]
        model = sw.ShapeModel().fit(halves[0])
        points = np.empty((len(shapes), *model.mean_.shape))
        points[::2], points[1::2] = model.correspondence_, model.match(halves[1]).points
        ratios.append(
            score(name, points) / score(name, sw.ShapeModel().fit(shapes).correspondence_)
        )
    report("half of each case unseen, likewise", result=f"{geometric_mean(ratios) - 1:+.0%}")


def generalisation():
    ratios = []
    for name in PEER_BEST:
        ours, baseline = (
            evaluation.generalisation(method, case(name), max_modes=5).mean[5]
            for method in ("elastic-mdl", "arc-length")
        )
        ratios.append(f"{name} {ours / baseline:.2f}")
    report("leave-one-out error at 5 modes, over arc length's", result=", ".join(ratios))


def wrong_starts():
    wrong = total = 0
    generated = sw.examples.box_bumps, sw.examples.hands, sw.examples.letter_g
    for family in *families.AWKWARD, *generated, sw.examples.ventricles:
        for seed in range(1000, 1012):
            noise, turned = 0.002 * (seed % 3), seed % 4 > 0
            shapes, truth = sw.examples.as_outlines(family(25, seed), seed, noise, turned)
            model = sw.ShapeModel().fit(shapes)
            misses = families.misses(model.correspondence_, truth, shapes.kind == "closed")
            wrong, total = wrong + np.sum((misses > 0.06) | model.mirrored_), total + len(shapes)
    report(
        "wrong start, direction or hand, in ten generated families", result=f"{wrong} of {total}"
    )


def ingredients():
    guides = sw.ShapeModel().method_for("closed").representation.guides
    variants = {
        "equal spacing (`arc-length`)": {"method": "arc-length"},
        "the curves paper (`invariant-mdl`)": {"method": "invariant-mdl"},
        "the elastic start, and no search": {"representation": {"rounds": 0}},
        "without the elastic start": {"representation": {"start": "arc-length"}},
        "without elastic placement": {"representation": {"placement": "arc-length"}},
        "without guides": {"representation": {"guides": ()}},
        "without tangents": {"representation": {"guides": guides[1:]}},
        "without sharp curvature": {"representation": {"guides": guides[::2]}},
        "without broad curvature": {"representation": {"guides": guides[:2]}},
        "without penalties": {"representation": {"penalties": ()}},
        "with 8 spans": {"representation": {"spans": 8}},
        "with the cost `variance`": {"cost": "variance"},
        "with the product `standard`": {"inner_product": "standard"},
    }
    for title, options in variants.items():
        model = sw.ShapeModel(**options)
        errors = (score(name, model.fit(case(name)).correspondence_) for name in PEER_BEST)
        report(title, result=f"{geometric_mean(errors):.3f}")


if __name__ == "__main__":
    stability(cases())
    unseen()
    generalisation()
    wrong_starts()
    ingredients()
