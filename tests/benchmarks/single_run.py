"""One shuffled run, sample by sample, from arrays to weights through `gradviz.train`; every step is reachable."""

from functools import partial

import numpy as np
import padasip

from tests.benchmarks.harness import best_times, speed_up, versus
from tests.benchmarks.workloads import RATE, SHAPES, scikit_learn_sgd, table, train_neuron

UPDATES = 2_000_000
PADASIP_UPDATES = 20_000


def padasip_lms(inputs, targets):
    rows = np.random.default_rng(0).integers(len(inputs), size=PADASIP_UPDATES)
    design = np.column_stack([np.ones(len(rows)), inputs[rows]])
    return lambda: padasip.filters.FilterLMS(design.shape[1], mu=RATE, w="zeros").run(targets[rows], design)


def measure():
    for kind in ("linear", "logistic"):
        for rows, features in SHAPES:
            data = table(rows, features, kind)
            for epochs in sorted({20, UPDATES // rows}):
                work = f"{kind}, {rows:,}x{features}, {epochs:,} epochs"
                ours, peer = best_times(
                    partial(train_neuron, *data, kind, batch=1, epochs=epochs),
                    partial(scikit_learn_sgd, *data, kind, epochs),
                    rounds=3 if rows > 2_500 else 7,
                )
                yield versus(work, ours, "scikit-learn", peer, 2)
            if kind == "linear":
                speed, peer_speed = UPDATES / ours, PADASIP_UPDATES / best_times(padasip_lms(*data), rounds=3)[0]
                figures = f"{speed / 1e6:.1f} M/s", f"padasip {peer_speed / 1e6:.2f} M/s"
                yield speed_up(
                    "  the same in updates a second", speed / peer_speed, 40 if features == 64 else 100, *figures
                )
