"""All that is learnt about a set of outlines, and its use on any outline."""

from math import ceil
from typing import TYPE_CHECKING, NamedTuple, Self

import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.geometry import as_real
from shapewright.runtime import in_chunks, progress

from .averaging import averaged
from .guess import Guess, first_nodes
from .leeway import Leeway
from .mirrors import Hand
from .objective import Joint
from .search import MatchingModel, search_jointly
from .template import Template
from .tracks import Outlines

if TYPE_CHECKING:
    from .curves import Curves

# Outlines that are matched in step. In smaller chunks, threads wait for the GIL more of the time.
CHUNK = 500


class Matched(NamedTuple):
    """For n outlines: points (n, p, 2), their shares of the length (n, p), and the rest (n,)."""

    points: Array
    shares: Array
    mirrored: Array
    misfit: Array
    penalty: Array
    converged: Array


@attrs.frozen(eq=False)
class Matcher:
    """Places an outline, then warps it to fit the model that the joint search ended with."""

    guess: Guess
    model: MatchingModel

    @classmethod
    def learn(
        cls, curves: "Curves", shapes: sw.ShapeSet, method: sw.Method, mirror: bool
    ) -> tuple[Self, bool]:
        """Search these outlines together. Also returns whether the search converged."""
        progress("Placing the outlines")
        guess, placed = Guess.learn(curves, Outlines.of(shapes), mirror)
        problem = guess.problem(placed.outlines)
        nodes, converged = first_nodes(placed, problem.warps), True
        movable = placed.outlines.ids != curves.master
        joint = Joint(problem, method.inner_product, method.cost, curves.blur)
        for _ in range(curves.rounds):
            nodes, converged = search_jointly(
                joint.aligned_at(nodes), nodes, movable, method.optimiser
            )
        placed = attrs.evolve(placed, warps=tuple(nodes[:, run] for run in problem.warps.tracks))
        template = averaged(placed, guess.template)
        guess = attrs.evolve(guess, template=template)
        return cls(guess, MatchingModel.of(joint.aligned_at(nodes), nodes)), converged

    def __call__(self, shapes: sw.ShapeSet) -> tuple[Matched, tuple[sw.Part, ...]]:
        """Match each outline on its own. Also returns the parts that the points fall into."""
        n = len(shapes)
        size = max(ceil(n / (2 * ceil(n / (2 * CHUNK)))), CHUNK // 2)  # an even number of chunks
        found = in_chunks(lambda i: self._match(shapes[i]), n, size, "Matching outlines")
        columns = zip(*(matched for matched, _ in found), strict=True)
        return Matched(*map(np.concatenate, columns)), found[0][1]

    def _match(self, shapes: sw.ShapeSet) -> tuple[Matched, tuple[sw.Part, ...]]:
        curves, placed = self.guess.curves, self.guess(Outlines.of(shapes))
        outlines, problem = placed.outlines, self.guess.problem(placed.outlines)
        nodes, converged = first_nodes(placed, problem.warps, self.model.mean_warp), True
        if curves.rounds:
            nodes, converged = self.model.refine(problem, nodes)
        _, final = self.guess.sampling(outlines, curves.n_points)
        places = nodes @ final.places
        points = [
            t.at(places[:, run]) for t, run in zip(outlines.tracks, final.tracks, strict=True)
        ]
        matched = Matched(
            as_real(np.hstack(points)),
            nodes @ final.shares,
            outlines.mirrored,
            self.model.misfit(problem, nodes, np.arange(len(nodes)))[0],
            problem.penalty(nodes, self.model.mean_warp)[0],
            np.full(len(nodes), converged),
        )
        return matched, final.parts

    def to_state(self) -> dict[str, Array]:
        guess, model = self.guess, attrs.asdict(self.model, recurse=False)
        state = {"cuts": guess.cuts, "hand.leeway": guess.hand.leeway.rows}
        state["hand.limit"] = np.array(guess.hand.limit)
        for name, template in ("whole", guess.whole), ("template", guess.template):
            state |= {f"{name}.curve.{i}": curve for i, curve in enumerate(template.curves)}
            state |= {f"{name}.shares": template.shares, f"{name}.marks": template.marks}
            state[f"{name}.upright"] = np.array(template.upright)
            state[f"{name}.leeway"] = template.leeway.rows
        state |= {f"weights.{i}": weights for i, weights in enumerate(model.pop("weights"))}
        for i, own in enumerate(model.pop("states")):
            state |= {f"term.{i}.{name}": array for name, array in own.items()}
        return state | {f"model.{name}": array for name, array in model.items()}

    @classmethod
    def from_state(cls, curves: "Curves", state: sw.State) -> Self:
        def under(prefix: str) -> dict[str, Array]:
            return {k.removeprefix(prefix): v for k, v in state.items() if k.startswith(prefix)}

        def template(own: dict[str, Array]) -> Template:
            lines = tuple(own[f"curve.{i}"] for i in range(len(own["shares"])))
            return Template(
                lines, own["shares"], own["marks"], float(own["upright"]), Leeway(own["leeway"])
            )

        whole, cut = template(under("whole.")), template(under("template."))
        hand = Hand(Leeway(state["hand.leeway"]), float(state["hand.limit"]))
        terms = range(len(under("weights.")))
        weights, states = (
            [state[f"weights.{i}"] for i in terms],
            [under(f"term.{i}.") for i in terms],
        )
        return cls(
            Guess(curves, whole, hand, state["cuts"], cut),
            MatchingModel(**under("model."), weights=weights, states=states),
        )
