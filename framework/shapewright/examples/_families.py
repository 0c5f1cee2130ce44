"""The families, and their tracing as outlines."""

from collections.abc import Callable

import numpy as np

from .. import geometry
from .._arrays import Array
from .._shape_set import ShapeSet


def _landmarks(name: str, shapes: list[Array], kind: str, **covariates: Array) -> ShapeSet:
    points = np.array(shapes, complex)[..., None].view(float)
    ids = [f"{name}{i:02d}" for i in range(len(points))]
    return ShapeSet.from_arrays(
        points, "landmarks", ids, parts=[(points.shape[1], kind)], covariates=covariates
    )


def _line(start: complex, end: complex, count: int) -> Array:
    return np.asarray(start + (end - start) * np.arange(count) / count)


def _spline(controls: Array, between: int, closed: bool) -> Array:
    """Return the Catmull-Rom curve through complex control points."""
    padded = np.pad(controls, (1, 2), "wrap") if closed else np.pad(controls, 1, "edge")
    powers = (np.arange(between)[:, None] / between) ** np.arange(4)
    basis = np.array([[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]]) / 2
    curve = (np.lib.stride_tricks.sliding_window_view(padded, 4) @ (powers @ basis).T).ravel()
    return curve if closed else np.append(curve, controls[-1])


def worms(n: int = 21, seed: int = 0, points: int = 12) -> ShapeSet:
    """Ribbons of width 10 that vary in length and curvature, with a little S-bend.

    Point 0 is the tail and point `points` / 2 the head; j and `points` − j lie across the width.
    """
    rng = np.random.default_rng(seed)
    length, bend, s_bend = rng.uniform(63, 77, n), rng.uniform(-1.2, 1.2, n), rng.normal(0, 0.06, n)
    steps, fine = points // 2, 32
    along = (np.arange(steps * fine) + 0.5) / (steps * fine) - 0.5
    shapes = []
    for size, turn, wave in zip(length, bend, s_bend, strict=True):
        heading = np.exp(1j * (turn * along + wave * np.cos(2 * np.pi * along)))
        spine = np.append(0, heading.cumsum())[::fine] * size / len(along)
        across = 5j * heading[fine::fine]
        sides = spine[1:-1] - across, (spine[1:-1] + across)[::-1]
        shapes.append(np.concatenate([spine[:1], sides[0], spine[-1:], sides[1]]))
    return _landmarks("worm", shapes, "closed", length=length, curvature=bend, s_bend=s_bend)


def ventricles(n: int = 66, seed: int = 0) -> ShapeSet:
    """Left ventricles that vary most in size, then in width, lean and the opening of the valve.

    Of the 200 points, 0 is the apex, 80 and 120 are the corners of the base, and 100 is the valve.
    """
    rng = np.random.default_rng(seed)
    size, width = rng.uniform(75, 125, n), rng.normal(0.3, 0.025, n)
    lean, valve = rng.normal(0.08, 0.03, n), rng.uniform(-0.02, 0.1, n)
    angle, across = np.arange(81) / 80 * 1.95, np.arange(1, 40) / 40
    height = (np.cos(angle) - np.cos(1.95)) / (1 - np.cos(1.95))
    shapes = []
    for scale, half, tilt, opening in zip(size, width, lean, valve, strict=True):
        left = -half * np.sin(angle) + tilt * height**2 + 1j * height
        right = 1.15 * half * np.sin(angle) + tilt * height**2 + 1j * (0.06 + 0.94 * height)
        base = (
            left[-1] + (right[-1] - left[-1]) * across + 1j * opening * np.sin(np.pi * across) ** 2
        )
        shapes.append(scale * np.concatenate([left, base, right[:0:-1]]))
    return _landmarks(
        "ventricle", shapes, "closed", scale=size, width=width, lean=lean, valve=valve
    )


def hinges(n: int = 60, seed: int = 0) -> ShapeSet:
    """Two rigid bars of width 10, one of which swings about their joint: one true, curved mode.

    Points 0 to 5 are on the bar that is 60 long, and 6 to 11 on the one that is 45 long.
    """
    angle = np.random.default_rng(seed).uniform(-2, 2, n)
    along, across = np.array([0, 0.5, 1, 1, 0.5, 0]), np.repeat([5j, -5j], 3)
    fixed, arm = -15 - 45 * along + across, 15 + 30 * along - across
    shapes = [np.concatenate([fixed, arm * np.exp(1j * turn)]) for turn in angle]
    return _landmarks("hinge", shapes, "closed", angle=angle)


def box_bumps(n: int = 24, seed: int = 0) -> ShapeSet:
    """Boxes with a half-round bump that slides along the top: one true mode."""
    place = np.random.default_rng(seed).uniform(25, 75, n)
    bump = 12 * np.exp(1j * np.pi * np.arange(40) / 40)
    shapes = []
    for centre in place + 45j:
        walls = _line(0, 100, 50), _line(100, 100 + 45j, 25), _line(100 + 45j, centre + 12, 25)
        rest = centre + bump, _line(centre - 12, 45j, 25), _line(45j, 0, 25)
        shapes.append(np.concatenate([*walls, *rest]))
    return _landmarks("box", shapes, "closed", bump=place)


def hands(n: int = 30, seed: int = 0) -> ShapeSet:
    """Open outlines of a hand, from wrist to wrist, whose fingers spread and vary in length."""
    rng = np.random.default_rng(seed)
    spread, thumb, reach = rng.uniform(0.5, 1.5, n), rng.normal(0, 0.15, n), rng.normal(1, 0.06, n)
    roots = np.array([38 + 38j, 29 + 88j, 9 + 93j, -11 + 90j, -30 + 82j])
    lengths, fan = np.array([48, 66, 73, 67, 50]), np.array([-0.85, -0.17, 0, 0.17, 0.38])
    finger = np.array([0.15, 0.5, 0.88, 1, 0.88, 0.5, 0.15])
    sides = np.array([-8, -7.5, -6, 0, 6, 7.5, 8]) * 1j
    shapes = []
    for opening, out, long in zip(spread, thumb, reach, strict=True):
        angles = fan * np.r_[1, [opening] * 4] + np.r_[out, rng.normal(0, 0.02, 4)]
        sizes = lengths * long * rng.normal(1, 0.03, 5)
        webs = np.r_[37 + 60j, (roots[1:-1] + roots[2:]) / 2, -40 + 55j]
        controls = [np.array([27 - 25j, 27, 38 + 18j])]
        for root, angle, size, web in zip(roots, angles, sizes, webs, strict=True):
            controls.append(
                np.append(root + 1j * np.exp(1j * angle) * (size * finger + sides), web)
            )
        controls.append(np.array([-37 + 22j, -28, -28 - 25j]))
        shapes.append(_spline(np.concatenate(controls), 6, closed=False))
    return _landmarks("hand", shapes, "open", spread=spread, thumb=thumb, reach=reach)


def letter_g(n: int = 17, seed: int = 0) -> ShapeSet:
    """Pen strokes of a letter g, which cross themselves and vary in slant, bowl and tail."""
    rng = np.random.default_rng(seed)
    slant, bowl, tail = rng.normal(0.15, 0.12, n), rng.normal(1, 0.12, n), rng.normal(1, 0.15, n)
    head = np.array([-2 + 30j, -18 + 38j, -36 + 24j, -32 + 4j, -14 + 6j, 0 + 30j])
    foot = np.array([0, -2 - 35j, -14 - 58j, -30 - 50j, -18 - 26j, 20 - 2j])
    shapes = []
    for lean, size, drop in zip(slant, bowl, tail, strict=True):
        controls = np.concatenate([head * size, foot.real + 1j * drop * foot.imag])
        controls += lean * controls.imag + rng.normal(0, 1.2, (12, 2)) @ [1, 1j]
        shapes.append(_spline(controls, 16, closed=False))
    return _landmarks("g", shapes, "open", slant=slant, bowl=bowl, tail=tail)


def as_outlines(
    shapes: ShapeSet, seed: int = 0, noise: float = 0.0, turned: bool = True
) -> tuple[ShapeSet, Array]:
    """Trace one-part landmarks as outlines, each with its own pose, size, start, direction and
    number of points, and with `noise` as a share of its RMS radius.

    Returns the outlines, and the true landmarks (n, p, 2) in each outline's coordinates.
    """
    rng = np.random.default_rng(seed)
    kind = shapes.part_kinds[0]
    closed = kind == "closed"
    outlines, truth = [], []
    for points, radius in zip(shapes.to_array(), geometry.sizes(shapes.to_array()), strict=True):
        turn = rng.uniform(0.8, 1.25) * np.exp(2j * np.pi * rng.random() * turned)
        posed = ((points @ [1, 1j]) * turn)[:, None].view(float) + rng.uniform(0, 5 * radius, 2)
        places = np.linspace(0, 1, rng.integers(200, 300), endpoint=not closed)
        traced = geometry.points_at(posed, places + closed * rng.random(), closed)
        outlines.append(rng.normal(traced, noise * radius)[:: rng.choice([1, -1])])
        truth.append(posed)
    traced_set = ShapeSet.from_arrays(outlines, kind, shapes.ids, covariates=shapes.covariates)
    return traced_set, np.array(truth)


FAMILIES: dict[str, Callable[..., ShapeSet]] = {
    "worms": worms,
    "ventricles": ventricles,
    "hinges": hinges,
    "box-bumps": box_bumps,
    "hands": hands,
    "letter-g": letter_g,
}
