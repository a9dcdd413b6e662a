"""Ten times the rows, updates or runs, through `gradviz.train`."""

from functools import partial

from tests.benchmarks.harness import Row, best_times, duration, verdict
from tests.benchmarks.workloads import table, train_neuron


def measure():
    small = table(100, 2)
    works = {
        "rows: 20,000x8 to 200,000x8, 20 epochs": lambda k: partial(train_neuron, *table(20_000 * k, 8), epochs=20),
        "rows: 100,000x8 to 1,000,000x8, 5 epochs": lambda k: partial(train_neuron, *table(100_000 * k, 8), epochs=5),
        "updates: 2 to 20 million": lambda k: partial(train_neuron, *small, updates=2_000_000 * k),
        "runs: 1,000 to 10,000, of 5,000 updates": lambda k: partial(
            train_neuron, *small, updates=5_000, repeats=1_000 * k
        ),
    }
    for name, work in works.items():
        once, tenfold = best_times(partial(work(1), batch=1), partial(work(10), batch=1), rounds=3)
        ratio = tenfold / once
        yield Row(name, duration(tenfold), f"a tenth {duration(once)}", f"{ratio:.1f}x", verdict("≤ 12x", ratio <= 12))
