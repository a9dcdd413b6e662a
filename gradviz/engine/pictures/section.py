"""A model seen in the data's own space: two features, or one feature and the target."""

import copy
from functools import cached_property
from typing import NamedTuple

import contourpy
import numpy as np

from gradviz.engine.arrays import Array, norm
from gradviz.engine.pictures.geometry import Line, Rect, bounding
from gradviz.engine.problem import Problem

_HIDDEN_LINES = 24


class Regions(NamedTuple):
    classes: Array  # rows × columns: the class predicted
    confidence: Array  # 0 on a boundary, to 1
    boundary: Array  # broken by rows of NaN


class Section:
    """Features that are not on an axis are held at their means."""

    def __init__(self, problem: Problem, features: tuple[int, int]) -> None:
        self.problem, dataset = problem, problem.dataset
        count = len(dataset.features)
        self.is_map = problem.classes is not None and count > 1  # rather than a graph of the target
        across, up = (
            index if index < count else usual for index, usual in zip(features, (0, min(1, count - 1)), strict=True)
        )
        self.features = (across, up) if self.is_map else (across,)
        vertical = dataset.inputs[:, up] if self.is_map else problem.targets[:, -1]
        self.points = np.column_stack([dataset.inputs[:, across], vertical])
        self.frame = bounding(self.points, 0.09 if len(self.points) > 8 else 0.3)
        names = [name.replace("_", " ") for name in (*dataset.features, dataset.target_names[-1])]
        self.names = (names[across], names[up if self.is_map else -1])
        self.held = [name for i, name in enumerate(names[:-1]) if i not in self.features]
        self.means = dataset.inputs.mean(axis=0)
        self._last_regions: tuple[object, Regions] | None = None

    def of(self, problem: Problem) -> "Section":
        """The same picture, for another model of the same data."""
        if problem is self.problem:
            return self
        other = copy.copy(self)
        other.problem, other._last_regions = problem, None
        return other

    @cached_property
    def emptiest_corner(self) -> tuple[int, int]:
        """Counted from the top left."""
        x, y = ((self.points[:5000] - self.frame.low) / self.frame.size).T
        return min(
            ((1, 0), (0, 0), (1, 1), (0, 1)), key=lambda c: np.sum((abs(x - c[0]) < 0.33) & (abs(1 - y - c[1]) < 0.3))
        )

    @property
    def caption(self) -> str:
        if not self.held:
            return ""
        which = " and ".join(self.held) if len(self.held) <= 2 else f"the other {len(self.held)} features"
        judged = "mistakes" if self.is_map else "residuals"
        return f"Drawn with {which} at the mean; {judged} use every feature"

    def rows_at(self, points: Array) -> Array:
        """Features in their own units, for points of the picture."""
        rows = np.tile(self.means, (len(points), 1))
        for axis, feature in reversed(list(enumerate(self.features))):
            rows[:, feature] = points[:, axis]
        return rows

    def inputs_at(self, points: Array) -> Array:
        return self.problem.scaler.apply(self.rows_at(points))

    @property
    def _level(self) -> float:
        """The net input on a neuron's boundary."""
        return self.problem.threshold if self.problem.kind == "linear" else 0.0

    def line(self, weights: Array, level: float | None = None) -> Line:
        """Where one unit's net input is at a level: by default a neuron's decision boundary."""
        original = self.problem.scaler.to_original(weights)
        slopes = original[int(self.problem.model.bias) :]
        normal = np.zeros(2)
        for axis, feature in enumerate(self.features):
            normal[axis] = 0.0 if feature in self.features[:axis] else slopes[feature]
        at_origin = float(self.inputs_at(np.zeros((1, 2)))[0] @ weights)
        return Line(normal, at_origin - (self._level if level is None else level))

    def hidden_lines(self, weights: Array) -> list[Line]:
        """Where each unit of a network's first layer switches."""
        return [self.line(row, 0.0) for row in self.problem.layer_weights(weights)[0][:_HIDDEN_LINES]]

    def graph(self, weights: Array, rect: Rect) -> Array:
        """The output along the horizontal feature."""
        xs = np.linspace(rect.left, rect.right, 2 if self.problem.kind == "linear" else 200)
        outputs = self.problem.outputs(weights, self.inputs_at(np.column_stack([xs, xs])))
        return np.column_stack([xs, outputs[:, -1]])

    def regions(self, weights: Array, rect: Rect) -> Regions:
        if not self._last_regions or self._last_regions[0] != (weights.tobytes(), rect):
            self._last_regions = (weights.tobytes(), rect), self._find_regions(weights, rect)
        return self._last_regions[1]

    def _find_regions(self, weights: Array, rect: Rect) -> Regions:
        problem = self.problem
        side = int(np.clip(np.sqrt(2e6 / problem.row_cost), 20, 72))
        outputs = problem.outputs(weights, self.inputs_at(rect.grid(side, side)[2]))
        outputs = np.clip(np.nan_to_num(outputs), -1e100, 1e100)
        if outputs.shape[1] == 1:
            outputs = np.hstack([2 * problem.threshold - outputs, outputs])
        ranked, classes = np.sort(outputs, axis=1), outputs.argmax(axis=1)
        lines = [np.empty((0, 2))]
        for k in np.unique(classes)[1:] if problem.kind == "network" else ():
            lead = outputs[:, k] - np.where(classes == k, ranked[:, -2], ranked[:, -1])
            tracer = contourpy.contour_generator(z=lead.reshape(side, side), line_type="ChunkCombinedNan")
            if (line := tracer.lines(0.0)[0][0]) is not None:
                lines += [rect.low + np.asarray(line) * rect.size / (side - 1), np.full((1, 2), np.nan)]
        span = 1.0 if problem.kind == "logistic" else problem.coding[1] - problem.coding[0]
        confidence = np.clip((ranked[:, -1] - ranked[:, -2]) / span, 0, 1)
        return Regions(classes.reshape(side, side), confidence.reshape(side, side), np.vstack(lines))

    def through(self, weights: Array, points: Array) -> Array:
        """The nearest weights whose boundary, or fitted line, passes through one or two points."""
        if not self.problem.model.bias:  # pinned elsewhere already
            points = points[:1]
        inputs = self.inputs_at(points)
        wanted = np.full(len(points), self._level) if self.is_map else points[:, 1]
        moved = weights + np.linalg.lstsq(inputs, wanted - inputs @ weights)[0]
        if not self.is_map:
            return moved
        # Scaling about the level keeps the boundary, so the neuron can stay as decisive as it was.
        level = np.zeros(len(weights))
        level[0] = self._level * self.problem.model.bias
        if self._level and not self.problem.model.bias:
            return moved
        return level + (moved - level) * (norm(weights - level) / (norm(moved - level) or 1.0))
