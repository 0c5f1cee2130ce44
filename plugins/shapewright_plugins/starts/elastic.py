import attrs
import numpy as np

import shapewright as sw
from shapewright import Array
from shapewright.runtime import in_chunks, kernel

NEVER = np.float32(1e30)
LANES = 32  # the band is a whole number of vector instructions wide
CHUNK = 16  # outlines for a thread at a time


@attrs.frozen
class Elastic(sw.Start):
    """The best of all warps, by dynamic programming.

    It minimises ∫ |outline(γ) − template|² (1 + γ′)/2 + stiffness · (√γ′ − 1)² dt, with γ within
    about `reach` of the identity and γ′ at most `steepest`. Tangents count `tangents` times as
    much as positions.
    """

    name = "elastic"
    stiffness: float = sw.option(0.3, least=0)
    tangents: float = sw.option(2.0, least=0)
    reach: float = sw.option(0.25, most=1)
    steepest: int = sw.option(5, least=2)

    def warps(self, outlines: Array, template: Array, closed: bool) -> Array:
        m, fine = template.shape[1] - 1, outlines.shape[2] - 1
        ratio, half = fine // m, LANES * max(round(self.reach * fine / LANES), 1)
        # A closed outline has no ends to pin, so run on round it and keep the middle lap.
        margin = m // 6 * closed
        rows = np.arange(-margin, m + margin + 1)
        columns = np.arange(rows[0] * ratio - half, rows[-1] * ratio + half) - 1
        # Every gentle step, and ever fewer of the steep ones.
        steep = np.geomspace(2 * ratio, self.steepest * ratio, self.steepest).round()
        steps = np.union1d(np.arange(2 * ratio), steep).astype(np.int64)
        weights = np.array([[1.0], [self.tangents]])
        paths = np.empty((len(outlines), len(rows)), np.int64)

        def solve(some: slice) -> None:
            # Sums and totals, with margins that no path may enter, so that no loop needs a bound.
            work = np.zeros((2, len(rows), 2 * (half + steps[-1])), np.float32)
            work[1] = NEVER
            _best_paths(
                _middles(outlines[some] * weights).take(
                    columns, -1, mode="wrap" if closed else "clip"
                ),
                _middles(template * weights).take(rows - 1, -1, mode="wrap"),
                steps,
                ((1 + steps / ratio) / (2 * steps.clip(1))).astype(np.float32),
                (self.stiffness * (np.sqrt(steps / ratio) - 1) ** 2).astype(np.float32),
                ratio,
                closed,
                work,
                work[1, :2].copy(),
                paths[some],
            )

        in_chunks(solve, len(outlines), CHUNK)
        warps = ((paths + rows * ratio) / fine)[:, margin : margin + m + 1]
        excess = warps[:, -1:] - warps[:, :1] - 1
        return np.maximum.accumulate(warps - excess * np.linspace(-0.5, 0.5, m + 1), axis=1)


def _middles(channels: Array) -> Array:
    """Return the middle of each step, with real and imaginary parts as channels of their own."""
    middles = (channels[..., 1:] + channels[..., :-1]) / 2
    return np.concatenate([middles.real, middles.imag], axis=-2, dtype=np.float32)


@kernel
def _best_paths(
    outlines: Array,
    template: Array,
    steps: Array,
    lengths: Array,
    strains: Array,
    ratio: int,
    free_ends: bool,
    work: Array,
    spare: Array,
    paths: Array,
) -> None:
    """Cell (i, j) of the band pairs template point i with outline point i·ratio + j.

    A step pays for every piece of outline that it passes, through running sums of the squared
    gaps, so that it cannot leap over a feature. Inner loops run over slices from index 0, which
    is what lets them use vector instructions.
    """
    rows, pad = work.shape[1], steps[-1]
    width = work.shape[2] - 2 * pad
    middle = pad + width // 2
    for s in range(len(outlines)):
        for i in range(rows):
            sums, totals = work[0, i, pad:], work[1, i, pad:]
            for j in range(width):
                sums[j] = 0
                totals[j] = 0 if i == 0 and (free_ends or j == width // 2) else NEVER
            for c in range(len(template)):
                values, target = outlines[s, c, i * ratio :], template[c, i]
                for j in range(width):
                    sums[j] += (values[j] - target) * (values[j] - target)
            running = np.float32(0)
            for j in range(width):
                running += sums[j]
                sums[j] = running
            # The best so far passes to and fro, since a store on a condition is far slower.
            so_far = totals
            for k in range(len(steps) if i else 0):
                better = totals if k == len(steps) - 1 else spare[k % 2]
                before = work[1, i - 1, pad - steps[k] + ratio :]
                passed = work[0, i, pad - max(steps[k], 1) :]
                length, strain = lengths[k], strains[k]
                for j in range(width):
                    total = before[j] + length * (sums[j] - passed[j]) + strain
                    better[j] = total if total < so_far[j] else so_far[j]
                so_far = better
        at = middle
        for j in range(pad, pad + width * free_ends):
            if work[1, rows - 1, j] < work[1, rows - 1, at]:
                at = j
        for i in range(rows - 1, 0, -1):
            paths[s, i] = at - middle
            best, came = NEVER, at
            for k in range(len(steps)):
                j, gaps = at - steps[k] + ratio, work[0, i, at] - work[0, i, at - max(steps[k], 1)]
                total = work[1, i - 1, j] + lengths[k] * gaps + strains[k]
                if total < best:
                    best, came = total, j
            at = came
        paths[s, 0] = at - middle
