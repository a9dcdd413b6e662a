"""The signals of an ensemble's repeats, each with its own noise. They are kept while they fit, because
making one takes far longer than training on it."""

import weakref

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.problem import Problem
from gradviz.engine.signals import delay_line

MAKING_COST = 5e5  # of one signal, in the units of Problem.row_cost
_KEPT_BYTES = 160_000_000
_kept: weakref.WeakKeyDictionary[Problem, tuple[Array, Array, Array]] = weakref.WeakKeyDictionary()


def has_fresh_noise(problem: Problem) -> bool:
    return problem.data.signal is not None and problem.data.signal.desired is None


def signal_bytes(problem: Problem) -> int:
    return problem.inputs.nbytes + problem.targets.nbytes


def keep_signals(problem: Problem, repeats: int) -> None:
    """Make room for so many, if they fit. Each is still made only when it is first asked for."""
    if repeats * signal_bytes(problem) <= _KEPT_BYTES and not are_kept(problem, repeats):
        _kept[problem] = _room(problem, repeats)


def are_kept(problem: Problem, repeats: int) -> bool:
    return problem in _kept and len(_kept[problem][2]) >= repeats


def signals_of(problem: Problem, repeats: range) -> tuple[Array, Array]:
    """Their inputs and targets, one repeat's rows after another's."""
    assert problem.data.signal is not None
    if are_kept(problem, repeats.stop):
        inputs, targets, made = (array[repeats.start : repeats.stop] for array in _kept[problem])
    else:
        inputs, targets, made = _room(problem, len(repeats))
    for place in np.flatnonzero(~made):
        line = delay_line(problem.data.signal, problem.data.table, problem.seed, repeats[place])
        inputs[place], targets[place, :, 0] = problem.scaler.apply(line.inputs), line.desired
        made[place] = True
    return inputs.reshape(-1, inputs.shape[2]), targets.reshape(-1, 1)


def _room(problem: Problem, repeats: int) -> tuple[Array, Array, Array]:
    return np.empty((repeats, *problem.inputs.shape)), np.empty((repeats, problem.rows, 1)), np.zeros(repeats, bool)
