"""Ensembles of LMS on every core, statistics included, beside scikit-learn's SGD on the same rows."""

from functools import partial
from itertools import count

import gradviz
from gradviz import Data, Experiment, Generated, Model, Run, Signal
from tests.benchmarks.harness import best_times, speed_up, within
from tests.benchmarks.workloads import scikit_learn_sgd, table, train_neuron

PEER_UPDATES = 2_000_000


def slider(data):
    """Retrains at a new rate on each call, while the last result is held, as in the window."""
    held, steps = [None], count()

    def move():
        run = Run(batch=1, order="random", rate=0.02 + 1e-4 * next(steps), updates=500, repeats=1000)
        held[0] = gradviz.train(Experiment(data, Model(bias=False), (run,)))

    return move


def measure():
    for rows, features, repeats, updates in (
        (100, 1, 10_000, 5_000),
        (100, 2, 10_000, 5_000),
        (2_500, 4, 1_000, 50_000),
    ):
        data = table(rows, features)
        ours, peer = best_times(
            partial(train_neuron, *data, batch=1, updates=updates, repeats=repeats),
            partial(scikit_learn_sgd, *data, "linear", PEER_UPDATES // rows),
        )
        speed, peer_speed = repeats * updates / ours, PEER_UPDATES / peer
        figures = f"{speed / 1e6:.0f} M/s", f"scikit-learn {peer_speed / 1e6:.0f} M/s"
        yield speed_up(
            f"{rows:,}x{features}, {repeats:,} runs of {updates:,} updates", speed / peer_speed, 10, *figures
        )
    yield within(
        "a new rate: 1,000 runs of 500 updates", *best_times(slider(Data(generate=Generated("overlapping")))), 0.033
    )
    yield within("  on a signal, with fresh noise for each run", *best_times(slider(Data(signal=Signal()))), 0.033)
