"""What training leaves: checkpoints, from which any step is replayed exactly."""

import bisect
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.loop import CONVERGED, DIVERGED
from gradviz.engine.plan import Plan
from gradviz.engine.walker import CHUNK_WORK, Walker, first_states, runaway_limit, runaway_limit_of

Status = Literal["running", "finished", "converged", "diverged"]
_CHECKPOINTS = 2048
_CHECKPOINT_BYTES = 32_000_000
_COSTLY_UPDATE = 5000  # beside which storing a step is free


class Update(NamedTuple):
    before: Array  # the state: weights in row 0, the rule's memory from row 2
    after: Array
    rows: Array


@dataclass(frozen=True, eq=False)
class History:
    plan: Plan
    stride: int
    checkpoints: Array  # the state after 0, stride, 2·stride, … updates
    updates: int  # done so far
    last_state: Array
    status: Status = "running"

    @property
    def weights(self) -> Array:
        return self.last_state[0]

    @cached_property
    def loss(self) -> float:
        return self.plan.problem.loss(self.weights)

    def walker_at(self, update: int) -> Walker:
        if not 0 <= update <= self.updates:
            raise IndexError(f"update {update} is outside this run's 0 to {self.updates}")
        checkpoint = update // self.stride
        walker = Walker(self.plan, self.checkpoints[checkpoint][None], checkpoint * self.stride)
        if update > walker.done:
            walker.walk(update)
        return walker

    def weights_at(self, update: int) -> Array:
        return self.weights if update == self.updates else self.walker_at(update).states[0, 0]

    def weights_of(self, updates: Array) -> Array:
        """The weights after each of some rising numbers of updates."""
        if self.stride == 1:
            return self.checkpoints[: self.updates + 1][updates, 0]
        return self.walker_at(int(updates[0])).walk(int(updates[-1]), updates)[:, 0, 0]

    def update_after(self, done: int) -> Update:
        """The update that follows `done` updates."""
        if self.stride == 1 and self.plan.is_full_batch and done < self.updates:
            return Update(self.checkpoints[done], self.checkpoints[done + 1], np.arange(self.plan.problem.rows))
        walker = self.walker_at(done)
        before, after = walker.walk(done + 1, np.array([done, done + 1]), self.plan.cells)[:, 0]
        return Update(before, after, walker.last_rows)


def begin(plan: Plan) -> History:
    state = first_states(plan)[0]
    room = max(2, _CHECKPOINT_BYTES // state.nbytes)
    count = room if plan.update_cost > _COSTLY_UPDATE else min(room, _CHECKPOINTS)
    stride = max(1, math.ceil(plan.updates / count))
    checkpoints = np.empty((plan.updates // stride + 1, *state.shape))
    checkpoints[0] = state
    return History(plan, stride, checkpoints, 0, state)


def train_in_chunks(history: History, chunk_work: float = CHUNK_WORK) -> Iterator[History]:
    """Ever longer histories, from the one given. They share their checkpoints, which never change."""
    plan, stride = history.plan, history.stride
    # Finding the optimum can cost more than the run, so it is asked for only once the weights are large.
    walker = Walker(plan, history.last_state[None], history.updates, runaway_limit(plan.start_weights))
    chunk = max(1, int(chunk_work / plan.update_cost))
    while history.status == "running":
        first, stop = history.updates // stride + 1, min(plan.updates, history.updates + chunk)
        marks = np.arange(first * stride, stop + 1, stride)
        walker.walk(stop, marks, plan.cells, history.checkpoints[first : first + len(marks), None])
        ending, ended_at = walker.endings[0].tolist()
        if ending == DIVERGED:
            limit = runaway_limit_of(plan)
            if sum(map(abs, walker.states[0, 0].tolist())) < limit * (1 - 1e-9):
                walker = Walker(plan, history.last_state[None], history.updates, limit)
                continue
        history = replace(history, updates=ended_at if ending else stop, last_state=walker.states[0].copy())
        if ending or stop == plan.updates:
            history = _ended(history, ending)
        yield history


def blown_up(plan: Plan, losses: Array) -> Array:
    """Which final losses are over 1,000 times both the start's and that of zero weights."""
    problem = plan.problem
    # A perceptron's loss is zero at zero weights and grows with them, so it is no sign of running away.
    lost = np.full(len(losses), problem.kind != "perceptron")
    for weights in (plan.start_weights, np.zeros(problem.size)):
        if lost.any():
            lost &= ~(losses <= 1000 * abs(problem.loss(weights)))
    return lost


def _ended(history: History, ending: int) -> History:
    problem = history.plan.problem
    if not (np.isfinite(history.weights).all() and math.isfinite(history.loss)):

        def is_lost(update: int) -> bool:
            weights = history.weights_at(update)
            return not (np.isfinite(weights).all() and math.isfinite(problem.loss(weights)))

        last = max(0, bisect.bisect_left(range(history.updates), True, key=is_lost) - 1)
        return replace(history, updates=last, last_state=history.walker_at(last).states[0], status="diverged")
    status: Status = (
        "diverged" if ending == DIVERGED or blown_up(history.plan, np.array([history.loss]))[0] else "finished"
    )
    ended = replace(history, status="converged" if ending == CONVERGED else status)
    vars(ended)["loss"] = history.loss  # a pass over all rows: keep it
    return ended
