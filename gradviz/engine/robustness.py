"""The H∞ bound: LMS never turns disturbance energy into more prediction-error energy, while η·x·x < 1."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.plan import Plan
from gradviz.engine.walker import Walker, first_states

HORIZON = 3000  # updates


class Robustness(NamedTuple):
    ordinary: Array  # the energy ratio after 1, 2, … updates, with the data's own residuals as noise
    worst: Array  # with noise that cancels every error, so that LMS is told nothing: the ratio nears 1
    largest_load: float  # of η·x·x; the bound holds while it is below 1


def energy_ratios(plan: Plan, inputs: Array, truth: Array, noise: Array) -> Array:
    """Σ(x·(w° − w))² / (|w° − w₀|²/η + Σ noise²) for LMS on `inputs` in order, where t = w°·x + noise."""
    clean = inputs @ truth
    in_order = replace(plan, order="cyclic", min_change=0.0)
    walker = Walker(in_order, first_states(plan), 0, 1e300, data=(inputs, (clean + noise)[:, None].copy()))
    before = walker.walk(len(inputs), np.arange(len(inputs)))[:, 0, 0]
    with np.errstate(all="ignore"):
        start = np.sum((truth - plan.start_weights) ** 2) / (plan.rate * plan.problem.gain)
        return np.cumsum((clean - np.einsum("ij,ij->i", inputs, before)) ** 2) / (start + np.cumsum(noise**2))


def robustness(plan: Plan) -> Robustness:
    """For LMS at one rate, on the samples in the run's own order, with the Wiener solution as w°."""
    problem, count = plan.problem, max(1, min(plan.updates, HORIZON))
    orders = []
    for done in range(0, count, problem.rows):
        walker, length = (
            Walker(replace(plan, rate=0.0), first_states(plan), done),
            min(problem.rows, count - done),
        )
        walker.walk(done + length)
        orders.append(walker.order[:length])
    rows = np.concatenate(orders)
    inputs, truth = problem.inputs[rows], problem.bowl.wiener
    return Robustness(
        energy_ratios(plan, inputs, truth, problem.targets[rows, 0] - inputs @ truth),
        energy_ratios(plan, inputs, truth, inputs @ (plan.start_weights - truth)),
        plan.rate * problem.gain * float(np.einsum("ij,ij->i", inputs, inputs).max()),
    )
