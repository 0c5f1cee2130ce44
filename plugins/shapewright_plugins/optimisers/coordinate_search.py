import attrs
import numpy as np

import shapewright as sw
from shapewright import Array

from .in_step import InStep

FIRST = 0.1  # length of the first steps
PATIENCE = 3  # small gains in a row that end the search
REACH = 4.0  # most that a step grows or shrinks in a sweep


@attrs.frozen
class CoordinateSearch(InStep):
    """Moves one variable at a time, and never looks at the gradient.

    Each variable tries a step of its own either way, then the lowest point of the parabola
    through the three values. After each sweep it carries on in the direction of the last two
    while that helps, as in Hooke and Jeeves's search. It stops after `iterations` sweeps, or when
    sweeps gain less than `tolerance` of the value.
    """

    name = "coordinate-search"
    iterations: int = sw.option(200)
    tolerance: float = sw.option(1e-5)

    def minimise_each(self, objectives: sw.Objectives, starts: Array) -> list[sw.Minimum]:
        x = np.array(starts, float)
        rows: Array = np.arange(len(x))
        value = np.array(objectives(x.copy(), rows)[0], float)
        steps, earlier = np.full(x.shape, FIRST), x.copy()
        sweeps, idle = np.zeros((2, len(x)), int)

        def attempt(rows: Array, trial: Array) -> Array:
            """Keep each trial that is the best yet, and return the values of all."""
            tried = objectives(trial, rows)[0]
            better = tried < value[rows]
            x[rows[better]], value[rows[better]] = trial[better], tried[better]
            return np.where(np.isfinite(tried), tried, np.inf)

        while rows.size and sweeps.max() < self.iterations:
            sweeps[rows] += 1
            before, old_value = x[rows], value[rows]
            for variable in range(x.shape[1]):
                origin, level, step = x[rows], value[rows], steps[rows, variable]
                move = np.zeros(origin.shape)
                move[:, variable] = step
                up, down = attempt(rows, origin + move), attempt(rows, origin - move)
                with np.errstate(all="ignore"):
                    vertex = (down - up) / (2 * np.maximum(up + down - 2 * level, 0))
                attempt(rows, origin + np.nan_to_num(vertex.clip(-REACH, REACH))[:, None] * move)
                moved = np.abs(x[rows, variable] - origin[:, variable])
                steps[rows, variable] = np.maximum(moved, step / REACH)
            onward, stride = rows, (x[rows] - earlier[rows]) / 2
            while onward.size:
                level = value[onward]
                gained = attempt(onward, x[onward] + stride) < level
                onward, stride = onward[gained], 2 * stride[gained]
            earlier[rows] = before
            gained = old_value - value[rows] > self.tolerance * np.abs(value[rows])
            idle[rows] = np.where(gained, 0, idle[rows] + 1)
            rows = rows[idle[rows] < PATIENCE]
        return [
            sw.Minimum(x[row], float(value[row]), int(sweeps[row]), row not in rows)
            for row in range(len(x))
        ]
