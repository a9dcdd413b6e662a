"""Steepest descent for 200 epochs through `gradviz.train`, beside a plain numpy loop that keeps no history."""

from functools import partial
from statistics import geometric_mean

import numpy as np

from tests.benchmarks.harness import best_times, speed_up, versus
from tests.benchmarks.workloads import SHAPES, table, train_neuron

EPOCHS, RATE = 200, 0.05


def numpy_descent(inputs, targets, kind):
    design = np.column_stack([np.ones(len(inputs)), inputs])
    w = np.zeros(design.shape[1])
    for _ in range(EPOCHS):
        s = design @ w
        w += RATE / len(design) * ((targets - (s if kind == "linear" else 1 / (1 + np.exp(-s)))) @ design)
    return w


def measure():
    for kind in ("linear", "logistic"):
        ratios = []
        for rows, features in SHAPES:
            data = table(rows, features, kind)
            jobs = partial(train_neuron, *data, kind, RATE, epochs=EPOCHS), partial(numpy_descent, *data, kind)
            np.testing.assert_allclose(jobs[0]().weights, jobs[1](), atol=1e-9)
            ours, peer = best_times(*jobs, rounds=2 if rows > 2_500 else 15)
            ratios.append(peer / ours)
            yield versus(f"{kind}, {rows:,}x{features}", ours, "numpy", peer, 1)
        yield speed_up(f"{kind}, geometric mean", geometric_mean(ratios), 2)
