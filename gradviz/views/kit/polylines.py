"""Making a line in pixels fit to draw: cut to the screen, and no denser than the screen can show."""

import math

import numpy as np

from gradviz.engine.arrays import Array

MARGIN = 20  # pixels around a picture, from which a line or a marker can reach into it


def on_screen(points: Array, width: float, height: float) -> Array:
    """A line that leaves the screen is cut at its edge, in the direction it left, however far it goes."""
    if len(points) > 64:
        cells, moves = np.floor(points * 1.5, order="C").view(complex)[:, 0], np.ones(len(points), bool)
        np.not_equal(cells[1:-1], cells[:-2], out=moves[1:-1])
        points = points.compress(moves, axis=0)
    highest = np.fmax.reduce
    if not (
        np.fmin.reduce(points, None) < -MARGIN
        or highest(points[:, 0]) > width + MARGIN
        or highest(points[:, 1]) > height + MARGIN
    ):
        return points
    starts, ends = points[:-1], points[1:]
    steps = ends - starts
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        one, other = (-MARGIN - starts) / steps, (np.array([width, height]) + MARGIN - starts) / steps
        near, far = np.minimum(one, other), np.maximum(one, other)
        enter = np.maximum(np.maximum(near[:, 0], near[:, 1]), 0)
        leave = np.minimum(np.minimum(far[:, 0], far[:, 1]), 1)
    seen = np.flatnonzero(enter <= leave)
    starts, steps, enter, leave = starts[seen], steps[seen], enter[seen, None], leave[seen, None]
    triples = np.stack([np.full_like(starts, np.nan), starts + enter * steps, starts + leave * steps], axis=1)
    keep = np.ones((len(seen), 3), bool)
    keep[1:, :2] = ((np.diff(seen) > 1) | (enter[1:, 0] > 0))[:, None]
    return np.clip(triples[keep], -MARGIN, [width + MARGIN, height + MARGIN])


def segments(points: Array) -> Array:
    """x₁, y₁, x₂, y₂ of each piece."""
    pairs = np.concatenate([points[:-1], points[1:]], axis=1)
    if not math.isnan(points.sum()):
        return pairs
    lifts = np.isnan(points[:, 0] + points[:, 1])
    return pairs.compress(~(lifts[:-1] | lifts[1:]), axis=0)


def joined(pairs: Array) -> Array:
    """Separate pieces, each of the same number of points, as one line."""
    return np.concatenate([pairs, np.full((len(pairs), 1, 2), np.nan)], axis=1).reshape(-1, 2)


def nearest(points: Array, target: Array) -> tuple[int, float]:
    """The place of the point nearest a target, and how far it is."""
    distances = np.fmin(np.hypot(*(points - target).T), np.inf)
    return (int(distances.argmin()), float(distances.min())) if len(points) else (-1, np.inf)


def along(start: Array, end: Array, target: Array) -> tuple[float, float]:
    """How far along a segment a target lies, from 0 to 1, and its distance from the segment."""
    step = end - start
    share = float(np.clip((target - start) @ step / (step @ step or 1.0), 0, 1))
    return share, float(np.hypot(*(start + share * step - target)))
