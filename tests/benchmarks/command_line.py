"""`gradviz train` from launch to exit, beside a pandas and scikit-learn script that does the same."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from tests.benchmarks.harness import best_times, versus, within
from tests.benchmarks.workloads import RATE, table

EPOCHS = 20
EXPERIMENT = f'format = 1\n[data]\nfile = "table.csv"\n[[run]]\nbatch = 1\nrate = {RATE}\nepochs = {EPOCHS}\n'
SCRIPT = f"""
import pandas, sklearn.linear_model, sklearn.preprocessing
values = pandas.read_csv("table.csv").to_numpy()
settings = dict(penalty=None, learning_rate="constant", eta0={RATE}, max_iter={EPOCHS}, tol=None)
model = sklearn.linear_model.SGDRegressor(**settings)
print(model.fit(sklearn.preprocessing.scale(values[:, :-1]), values[:, -1]).coef_)
"""


def write_table(path, rows, features):
    header = ",".join([*(f"x{i}" for i in range(features)), "t"])
    np.savetxt(path, np.column_stack(table(rows, features)), "%.6f", ",", header=header, comments="")


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "run.toml").write_text(EXPERIMENT)
        launch = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
        train = partial(launch, [sys.executable, "-m", "gradviz", "train", "run.toml", "--json"])
        for rows, features in ((100_000, 16), (100, 2)):
            write_table(folder / "table.csv", rows, features)
            ours, peer = best_times(train, partial(launch, [sys.executable, "-c", SCRIPT]), rounds=2)
            yield versus(f"{rows:,}x{features}, {EPOCHS} epochs of LMS", ours, "script", peer)
        began = time.perf_counter()
        train(env={**os.environ, "NUMBA_CACHE_DIR": str(folder / "empty")})
        yield within("100x2, first launch: nothing compiled yet", time.perf_counter() - began, 5)
