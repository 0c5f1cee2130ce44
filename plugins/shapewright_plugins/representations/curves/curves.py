import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.geometry import LANDMARK_WEIGHT

from ...guides import Curvature, Tangents
from ...penalties import NodePenalty, Stretch
from ...starts import Elastic
from ..landmarks import Landmarks
from .matcher import Matched, Matcher

# Direction, sharp corners and broad bends. Position has the weight 1.
GUIDES = (Tangents(weight=0.85), Curvature(), Curvature(smoothing=0.02, weight=0.17, knee=1.0))
# The invariant product leaves a common warp free, and it would drift until samples missed whatever
# varies most. The node penalty keeps them evenly spread.
PENALTIES = (Stretch(), NodePenalty(weight=0.2))


@attrs.frozen
class Curves(sw.Representation):
    """Continuous outlines, each sampled through a warp that is found by minimising the cost.

    points: what represents the sampled points.
    guides: what else should agree where points correspond. They steer the search only.
    placement: the warps by which each shape's turn, direction and start point are judged.
    start: the warps that the search starts from.
    penalties: costs on the warps.
    spans: linear pieces in a warp.
    search_points, guide_points: where position and the guides are read during the search.
    n_points: points on an outline in the model.
    blur: the search sees standard deviations divided by this, which coarsens the cost's cut-off.
    rounds: searches, between which the alignment is learnt again; 0 keeps the start.
    together: at most this many outlines are searched jointly. All are then matched to their model.
    master: the ID of a shape whose warp the joint search leaves alone.
    """

    name = "curves"
    points: sw.Representation = sw.Representation.field(Landmarks())
    guides: tuple[sw.Guide, ...] = sw.Guide.field(GUIDES)
    placement: sw.Start = sw.Start.field(Elastic())
    start: sw.Start = sw.Start.field(Elastic(stiffness=1.0, tangents=1.0, reach=0.2, steepest=4))
    penalties: tuple[sw.Penalty, ...] = sw.Penalty.field(PENALTIES)
    spans: int = sw.option(64, least=2, most=1024)
    search_points: int = sw.option(64, least=8, most=4096)
    guide_points: int = sw.option(256, least=8, most=4096)
    n_points: int = sw.option(256, least=8, most=4096)
    blur: float = sw.option(15.0)
    rounds: int = sw.option(1, least=0)
    together: int = sw.option(48, least=2)
    master: str | None = None

    def __attrs_post_init__(self) -> None:
        if "warps" in self.points.provides:
            raise sw.StrategyError(
                "`points` must represent points, as 'landmarks' and 'chords' do."
            )

    @property
    def provides(self) -> frozenset[str]:
        return self.points.provides | {"warps"}

    @property
    def requires(self) -> frozenset[str]:
        return self.points.requires - {"corresponding points"} | {"outlines"}

    @property
    def ignores(self) -> frozenset[str]:
        return self.points.ignores

    @property
    def reconstructor(self) -> str:
        return self.points.reconstructor

    @property
    def of_points(self) -> sw.Representation:
        return self.points

    def around(self, chosen: sw.Representation) -> sw.Representation:
        return chosen if "warps" in chosen.provides else attrs.evolve(self, points=chosen)

    def encode(self, points: Array, context: sw.Context) -> Array:
        return self.points.encode(points, context)

    def correspond(self, shapes: sw.ShapeSet, method: sw.Method, mirror: bool) -> sw.Correspondence:
        if self.master is not None and self.master not in shapes.ids:
            raise sw.InputError(f"No shape has the master's ID, {self.master!r}.")
        # Drawn at random, since a fixed stride could fall in step with the order of groups.
        drawn = np.random.default_rng(0).permutation(len(shapes))[: self.together]
        inside = np.isin(np.arange(len(shapes)), drawn) | (
            np.array(shapes.ids, object) == self.master
        )
        matcher, converged = Matcher.learn(self, shapes[inside], method, mirror)
        found, parts = matcher(shapes)
        # Take each shape's own pull on the model out of its misfit, by the leverage formula.
        m = inside.sum()
        leverage = inside * np.minimum(found.misfit / matcher.model.noise * m / (m - 1) ** 2, 0.9)
        found = found._replace(misfit=found.misfit / (1 - leverage))
        state = matcher.to_state() | {
            "typical": np.maximum(np.median(found.misfit + found.penalty), 1e-9),
            "layout": _layout(shapes),
        }
        weights = method.inner_product.weights(found.shares)
        return _assembled(shapes, found, parts, weights, state, converged)

    def match(self, shapes: sw.ShapeSet, learnt: sw.Correspondence) -> sw.Correspondence:
        if not np.array_equal(_layout(shapes), learnt.state["layout"]):
            raise sw.InputError(
                f"Shape {shapes.ids[0]!r} is made of {_worded(_layout(shapes))}, but the model's "
                f"shapes are made of {_worded(learnt.state['layout'])}. Read it as they were read, "
                "with the same --anchors, --label and --holes."
            )
        found, parts = Matcher.from_state(self, learnt.state)(shapes)
        result = _assembled(shapes, found, parts, found.shares[0], learnt.state, True)
        return attrs.evolve(result, weights=learnt.weights)


def _layout(shapes: sw.ShapeSet) -> Array:
    """Return rows (kind, count): one for each part, with 0 for an outline, and one for anchors."""
    rows = [(p.kind, p.size * (p.kind == "landmarks")) for p in shapes[0].parts]
    anchors = [] if shapes.anchors is None else [("anchors", shapes.anchors.shape[1])]
    return np.array(rows + anchors, str)


def _worded(layout: Array) -> str:
    return " + ".join(f"{kind} outline" if n == "0" else f"{n} {kind}" for kind, n in layout)


def _assembled(
    shapes: sw.ShapeSet,
    found: Matched,
    sampled: tuple[sw.Part, ...],
    weights: Array,
    state: sw.State,
    converged: bool,
) -> sw.Correspondence:
    """Put the free landmarks back among the outlines' points, in the order of the input's parts."""
    sizes = iter(part.size for part in sampled)
    parts = tuple(
        p if p.kind == "landmarks" else p._replace(size=next(sizes)) for p in shapes[0].parts
    )
    given = np.array(shapes.part_kinds) == "landmarks"
    free = np.repeat(given, [part.size for part in parts])
    points, all_weights = np.empty((len(shapes), len(free), 2)), np.full(len(free), LANDMARK_WEIGHT)
    points[:, ~free], all_weights[~free] = found.points, weights
    landmarks = shapes.points[np.repeat(np.tile(given, len(shapes)), shapes.counts.ravel())]
    points[:, free] = landmarks.reshape(len(shapes), -1, 2)
    return sw.Correspondence(
        points,
        parts,
        all_weights / all_weights.sum(),
        found.mirrored,
        np.sqrt((found.misfit + found.penalty).clip(0) / state["typical"]),
        converged and bool(found.converged.all()),
        state,
    )
