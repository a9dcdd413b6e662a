"""The loss and the optimum at a moment. They differ from the problem's own only where the system changes."""

import weakref
from dataclasses import replace

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.plan import Plan
from gradviz.engine.problem import Problem

_frozen: weakref.WeakKeyDictionary[Problem, Problem] = weakref.WeakKeyDictionary()


def is_moving(problem: Problem) -> bool:
    return problem.kind == "linear" and problem.dataset.truth is not None and len(problem.dataset.truth) > 1


def at_rest(problem: Problem) -> Problem:
    """The problem had the system stayed as it began. Later surfaces are this one, shifted."""
    dataset = problem.dataset
    if dataset.truth is None or not is_moving(problem):
        return problem
    if problem not in _frozen:
        moved = np.einsum("ij,ij->i", dataset.inputs, dataset.truth - dataset.truth[0])
        still = replace(dataset, targets=dataset.targets - moved[:, None], truth=dataset.truth[:1])
        _frozen[problem] = Problem(problem.data, still, problem.model, problem.seed)
    return _frozen[problem]


def shifts(plan: Plan, updates: Array) -> Array:
    """How far the optimum has moved after each number of updates."""
    problem, truth = plan.problem, plan.problem.dataset.truth
    if truth is None or not is_moving(problem):
        return np.zeros((len(updates), problem.size))
    rows = np.minimum((np.maximum(updates - 1, 0) % plan.per_epoch + 1) * plan.batch, problem.rows) - 1
    return problem.scaler.from_original(np.pad(truth[rows] - truth[0], ((0, 0), (int(problem.model.bias), 0))))


def losses_at(plan: Plan, updates: Array, weights: Array) -> Array:
    """The loss of each row of `weights` after the matching number of updates."""
    if not is_moving(plan.problem):
        return plan.problem.losses(weights)
    return at_rest(plan.problem).losses(weights - shifts(plan, updates))


def optimum_at(plan: Plan, update: int) -> Array | None:
    optimum = at_rest(plan.problem).optimum
    return None if optimum is None else optimum + shifts(plan, np.array([update]))[0]
