"""Very long runs and very tall tables, each in a process of its own. Memory is that process's peak."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import gradviz
from tests.benchmarks.command_line import write_table
from tests.benchmarks.harness import best_times, in_fresh_process, peak_megabytes, under_megabytes, within
from tests.benchmarks.workloads import table, train_neuron


def timed(job):
    began = time.perf_counter()
    return job(), time.perf_counter() - began


def slowest_step(run):
    updates = np.random.default_rng(0).integers(run.updates, size=20).tolist()
    return max(best_times(*(partial(run.weights_at, update) for update in updates), rounds=1))


def long_run():
    data = table(2_500, 4)
    train_neuron(*data, batch=1, updates=1)
    run, seconds = timed(lambda: train_neuron(*data, batch=1, updates=100_000_000))
    return seconds, slowest_step(run), peak_megabytes()


def large_ensemble():
    data = table(100, 2)
    train_neuron(*data, batch=1, updates=1)
    _, seconds = timed(lambda: train_neuron(*data, batch=1, updates=50_000, repeats=10_000))
    return seconds, peak_megabytes()


def tall_table(path):
    experiment, opening = timed(lambda: gradviz.load(path))
    result, training = timed(lambda: gradviz.train(experiment))
    return opening, training, slowest_step(result[0]), peak_megabytes()


def measure():
    seconds, step, memory = in_fresh_process(long_run)
    yield within("100 million updates on 2,500x4: training", seconds)
    yield within("  the slowest of 20 steps to reach", step, 0.1)
    yield under_megabytes("  memory", memory, 500)
    seconds, memory = in_fresh_process(large_ensemble)
    yield within("10,000 runs of 50,000 updates: training", seconds)
    yield under_megabytes("  memory", memory, 500)
    with tempfile.TemporaryDirectory() as folder:
        write_table(Path(folder) / "tall.csv", 1_000_000, 10)
        opening, training, step, memory = in_fresh_process(tall_table, f"{folder}/tall.csv")
    yield within("a million rows by 10: opening the CSV", opening)
    yield within("  training the default runs", training)
    yield within("  the slowest of 20 steps to reach", step, 0.1)
    yield under_megabytes("  memory", memory, 1000)
