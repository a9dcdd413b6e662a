"""The loss over a rectangle of a plane: its contours, or with one weight its profile."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

import contourpy
import numpy as np

from gradviz.engine.arrays import Array, even_sample
from gradviz.engine.pictures.geometry import Rect
from gradviz.engine.pictures.plane import Plane
from gradviz.engine.problem import Problem
from gradviz.engine.walker import CHUNK_WORK

_LEVELS = 12


class Terrain(NamedTuple):
    """The loss at points of a plane."""

    problem: Problem
    plane: Plane
    shift: Array  # of the optimum, where the system moves
    rows: int  # of the data to use: fewer than all gives a first, rough picture

    @property
    def point_cost(self) -> float:
        return self.problem.loss_cost * self.rows / self.problem.rows + 4 * self.problem.size

    def heights(self, points: Array) -> Generator[None, None, Array]:
        """Yields between chunks of work."""
        problem, parts = self.problem, []
        chunk = max(1, int(min(CHUNK_WORK / self.point_cost, 1e6 / problem.size)))
        inputs, targets = problem.inputs, problem.targets
        if self.rows < problem.rows:
            sample = even_sample(self.rows, problem.rows)
            inputs, targets = inputs[sample], targets[sample]
        for first in range(0, len(points), chunk):
            if first:
                yield
            weights = self.plane.lift(points[first : first + chunk]) - self.shift
            if self.rows < problem.rows:
                share = problem.row_share * problem.rows / self.rows
                parts.append(share * problem.summed_losses(weights, inputs, targets))
            else:
                parts.append(problem.losses(weights))
        heights = np.concatenate(parts)
        heights[~np.isfinite(heights)] = np.nan
        return heights


def affordable(problem: Problem, plane: Plane, shift: Array, work: float, most: int) -> tuple[Terrain, int]:
    """A terrain, and how many points of it some work buys."""
    points = int(np.clip(work / (problem.loss_cost + 4 * problem.size), min(most, 400 + work / 1e7), most))
    rows = problem.rows if problem.kind == "linear" else int(max(100, work / points / problem.row_cost))
    return Terrain(problem, plane, shift, min(rows, problem.rows)), points


@dataclass(frozen=True, eq=False)
class Surface:
    rect: Rect
    shade: Array  # rows × columns: 0 in the lowest band to 1 in the highest, NaN where undefined
    contours: tuple[tuple[float, Array], ...]  # a level and its line, broken by rows of NaN
    rows: int  # of the data that it was measured on


def survey(terrain: Terrain, rect: Rect, points: int) -> Generator[None, None, Surface]:
    aspect = float(np.clip(rect.size[0] / rect.size[1], 0.2, 5))
    columns, rows = (max(4, round(np.sqrt(points * stretch))) for stretch in (aspect, 1 / aspect))
    _, _, grid = rect.grid(columns, rows)
    heights = (yield from terrain.heights(grid)).reshape(rows, columns)
    known = np.sort(heights[~np.isnan(heights)])
    if not len(known) or known[-1] - known[0] <= 1e-13 * abs(known[-1]):
        return Surface(rect, heights * 0, (), terrain.rows)
    # The area inside each contour grows as a square, so a bowl's are evenly spaced, and no range is too wide.
    shares = np.linspace(0, 1, _LEVELS + 2)
    levels = known[np.rint(shares**1.8 * (len(known) - 1)).astype(int)]
    size = max(abs(known[0]), abs(known[-1]))
    tracer = contourpy.contour_generator(z=heights / size, line_type="ChunkCombinedNan")
    contours = []
    for level in np.unique(levels[1:-1]):
        (line,) = tracer.lines(level / size)[0]
        if line is not None and level > known[0]:
            contours.append((float(level), rect.low + np.asarray(line) * (rect.size / (columns - 1, rows - 1))))
    return Surface(rect, np.interp(heights / size, levels / size, shares), tuple(contours), terrain.rows)


class Profile(NamedTuple):
    """The loss and its derivative along the only weight."""

    weights: Array
    losses: Array
    slopes: Array


def profile(terrain: Terrain, rect: Rect, points: int) -> Generator[None, None, Profile]:
    weights = np.linspace(rect.left, rect.right, min(points, 240))
    losses = yield from terrain.heights(np.column_stack([weights, 0 * weights]))
    slopes = np.empty(len(weights))
    for i, w in enumerate(weights):
        slopes[i] = terrain.problem.gradient(w - terrain.shift)[0]
        if terrain.problem.loss_cost > CHUNK_WORK / 100:
            yield
    return Profile(weights, losses, slopes)
