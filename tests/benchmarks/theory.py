"""LMS theory for an adaptive filter of 2,000 samples: spread, both limits, misadjustment and the predicted curve."""

from functools import partial

import numpy as np

import gradviz
from gradviz import Data, Experiment, Model, Run, Signal
from tests.benchmarks.harness import best_times, within


def figures(taps, rate):
    data = Data(signal=Signal(taps=taps, length=2_000, correlation=0.5))
    run = gradviz.train(Experiment(data, Model(bias=False), (Run(batch=1, rate=rate),)))[0]
    curve = run.theory.predict(np.linspace(0, run.updates, 120).astype(int))
    assert run.theory.spread > 1 and run.limits.mean > run.limits.mean_square and run.theory.misadjustment > 0
    return run, curve[-1].loss is not None


def measure():
    for taps in (2, 16, 32, 64):
        (fresh,) = best_times(partial(figures, taps, 0.002), rounds=3)
        held, has_noise = figures(taps, 0.002)
        (new_rate,) = best_times(partial(figures, taps, 0.001), rounds=3)
        del held
        yield within(f"{taps} taps, new data{'' if has_noise else ' (the curve of the mean only)'}", fresh)
        yield within("  a new rate", new_rate)
