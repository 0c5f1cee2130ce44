"""The shared correspondence cases, and their own scorer."""

import json
import runpy
from functools import cache

import shapewright as sw
from support import SHARED

# Errors in per cent of fdasrsf 2.7.5, at the best of three settings for each case.
PEER_BEST = {
    "box_bump": 0.160,
    "chest_hearts": 2.918,
    "drawn_hearts": 1.030,
    "finger_bones": 0.540,
    "grape_leaves": 1.399,
    "hands": 0.333,
    "mouse_vertebrae": 0.507,
    "right_lungs": 0.350,
}


def folder(name):
    return SHARED / "correspondence" / name


@cache
def case(name):
    kind = json.loads((folder(name) / "case.json").read_text())["kind"]
    return sw.read(folder(name) / "outlines.csv", kind)


@cache
def scorer():
    return runpy.run_path(str(SHARED / "tools/score_correspondence.py"))


def score(name, points):
    """The error in per cent of corresponding points (n, p, 2), in the case's order and frame."""
    return scorer()["score"](folder(name), dict(zip(case(name).ids, points @ [1, 1j], strict=True)))
