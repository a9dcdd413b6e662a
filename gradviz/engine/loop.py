"""The one training loop. It combines a model, a rule, a sample order and a schedule.

A run, its replay, the inspector and an ensemble all come through here, so they agree to the last bit.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.compiling import inline, kernel
from gradviz.engine.machine import local_array, prefetch_row
from gradviz.engine.models.base import Batch, Scratch
from gradviz.engine.orders import CYCLIC, draw_place, mix, reset_order
from gradviz.engine.rules.base import update

RUNNING, CONVERGED, DIVERGED = range(3)
LANES = 8  # repeats that take turns, so that the processor overlaps their updates
_LOOK_AHEAD = 24
_CACHED_CELLS = 65_536  # a table this small stays near the processor, and is not worth prefetching


class Course(NamedTuple):
    """The rows to learn from, and how to go through them."""

    inputs: Array
    targets: Array
    own_rows: int  # where each repeat has its own rows, one set after another: how many; otherwise 0
    batch: int
    share: float  # each row's weight in a batch's loss
    last_share: float  # and in an epoch's last batch, which may be short
    order: int
    seed: int
    stream: int
    rate: float
    schedule: tuple[float, float]
    min_change: float
    runaway: float  # Σ|w| above this has diverged


class Repeats(NamedTuple):
    """Runs that differ only in their sample order. A plain run is repeat 0 alone."""

    first: int
    states: Array  # repeats × cells × weights: the weights, those at the epoch's start, the rule's memory
    endings: Array  # repeats × 2: the status, and the update at which it stopped
    rows: Array  # lanes × rows: the current epoch's orders; at first 0, 1, 2, …
    keys: Array  # for each lane, the key of that order
    drawn: Array  # that epoch, and how many places of it are drawn


@inline
def scheduled(rate: float, schedule: tuple[float, float], epoch: int) -> float:
    """The rate in epoch p = 1, 2, …, which for every schedule is η / (a + b·p)."""
    return rate / (schedule[0] + schedule[1] * epoch)


@kernel
def advance(
    model: Any,
    rule: Any,
    course: Course,
    repeats: Repeats,
    start: int,
    stop: int,
    marks: Array,
    records: Array,
    scratch: Scratch,
) -> None:
    """Take each repeat from `start` updates to `stop`. After `marks[k]` its state goes to `records[k]`."""
    rows = repeats.rows.shape[1]
    per_epoch = (rows + course.batch - 1) // course.batch
    for first in range(0, len(repeats.states), LANES):
        lanes = min(LANES, len(repeats.states) - first)
        if first:
            repeats.drawn[0] = -1
        running = 0
        for lane in range(lanes):
            running |= (repeats.endings[first + lane, 0] == RUNNING) << lane
        done, mark = start, 0
        epoch, place = divmod(start, per_epoch)
        while done < stop and running:
            count = min(per_epoch - place, (marks[mark] if mark < marks.size else stop) - done)
            rate = scheduled(course.rate, course.schedule, epoch + 1)
            span = _Span(first, lanes, running, done, place, count, rate)
            # A run alone spends most of an update waiting on the last one, and draws its order meanwhile.
            alone = lanes == 1 and course.batch == 1
            if course.order != CYCLIC or course.own_rows:
                needed = place + _LOOK_AHEAD if alone else (place + count) * course.batch
                _draw_orders(course, repeats, span, epoch, min(needed, rows))
            # Told outright of one lane or a batch of 1, the compiler drops the loops over them.
            if alone:
                running = _learn(model, rule, course, repeats, span, scratch, 1, 1, True)
                repeats.drawn[1] = min(place + count + _LOOK_AHEAD, rows)
            elif len(model.unrolled) and course.batch == 1:
                running = _learn(model, rule, course, repeats, span, scratch, lanes, 1, False)
            else:
                running = _learn(model, rule, course, repeats, span, scratch, lanes, course.batch, False)
            done, place = done + count, place + count
            if place == per_epoch:
                epoch, place = epoch + 1, 0
                if course.min_change > 0:
                    running = _stop_converged(repeats, span, course.min_change, running)
            if mark < marks.size and done == marks[mark]:
                _record(repeats.states, first, lanes, records[mark])
                mark += 1
        for later in range(mark, marks.size):
            _record(repeats.states, first, lanes, records[later])


class _Span(NamedTuple):
    """Some updates within one epoch, for the repeats `first` to `first + lanes`."""

    first: int
    lanes: int
    running: int  # a bit for each lane
    done: int
    place: int
    updates: int
    rate: float


@inline
def _draw_orders(course: Course, repeats: Repeats, span: _Span, epoch: int, needed: int) -> None:
    """Settle the first `needed` places of each lane's order for an epoch."""
    drawn = repeats.drawn[1] if repeats.drawn[0] == epoch else 0
    for lane in range(span.lanes):
        order = repeats.rows[lane]
        if drawn == 0:
            stream = mix(mix(np.uint64(0), course.seed), course.stream)
            repeats.keys[lane] = mix(mix(stream, repeats.first + span.first + lane), epoch)
            reset_order(order, (span.first + lane) * course.own_rows)
        key = repeats.keys[lane]
        for place in range(drawn, needed):
            draw_place(course.order, key, order, place)
    repeats.drawn[0], repeats.drawn[1] = epoch, max(drawn, needed)


@inline
def _learn(
    model: Any,
    rule: Any,
    course: Course,
    repeats: Repeats,
    span: _Span,
    scratch: Scratch,
    lanes: int,
    batch_size: int,
    alone: bool,
) -> int:
    """Do the span's updates, and return the lanes that are still running."""
    rows, running = repeats.rows.shape[1], span.running
    states = home = repeats.states[span.first :]
    in_registers = len(model.unrolled) > 0 and alone
    if in_registers:
        states = local_array(((0,), (0, 0, 0), model.unrolled))  # only descent is unrolled, and it has 3 cells
        _copy_state(home[0], states[0], states.shape)
    for step in range(span.updates):
        first_row, count = (span.place + step) * batch_size, span.done + step + 1
        size, share = batch_size, course.share
        if batch_size > 1 and first_row + size > rows:
            size, share = rows - first_row, course.last_share
        for lane in range(lanes):
            if not running & (1 << lane):
                continue
            state, order = states[np.uint64(lane)], repeats.rows[np.uint64(lane)]
            coming = first_row + _LOOK_AHEAD
            if alone and course.order != CYCLIC and coming < rows:
                draw_place(course.order, repeats.keys[lane], order, coming)
                if course.inputs.size > _CACHED_CELLS:
                    prefetch_row(course.inputs, order[np.uint64(coming)])
                    prefetch_row(course.targets, order[np.uint64(coming)])
            batch = Batch(course.inputs, course.targets, order, first_row, size, share)
            if not update(rule, model, state, batch, span.rate, count, scratch) <= course.runaway:
                running = _stop(repeats, span, lane, DIVERGED, count, running)
    if in_registers:
        _copy_state(states[0], home[0], states.shape)
    return running


@inline
def _stop(repeats: Repeats, span: _Span, lane: int, status: int, count: int, running: int) -> int:
    repeats.endings[span.first + lane, 0], repeats.endings[span.first + lane, 1] = status, count
    return running & ~(1 << lane)


@inline
def _stop_converged(repeats: Repeats, span: _Span, min_change: float, running: int) -> int:
    for lane in range(span.lanes):
        state, moved = repeats.states[span.first + lane], 0.0
        for i in range(state.shape[1]):
            moved += (state[0, i] - state[1, i]) ** 2
            state[1, i] = state[0, i]
        if math.sqrt(moved) < min_change and running & (1 << lane):
            running = _stop(repeats, span, lane, CONVERGED, span.done + span.updates, running)
    return running


@inline
def _record(states: Array, first: int, lanes: int, record: Array) -> None:
    for repeat in range(first, first + lanes):
        _copy_state(states[np.uint64(repeat)], record[np.uint64(repeat)], record.shape)


@inline
def _copy_state(source: Array, target: Array, shape: tuple[int, ...]) -> None:
    for cell in range(shape[1]):
        for i in range(shape[2]):
            target[cell, i] = source[cell, i]
