"""What an adaptive filter made of a signal, as a WAV file."""

from pathlib import Path
from typing import Literal

import numpy as np

from gradviz.engine.filtering import filter_outputs
from gradviz.engine.history import History
from gradviz.engine.progress import Progress
from gradviz.files.wav import write_wav

Part = Literal["output", "error"]
_USUAL_SAMPLE_RATE = 8000  # for a signal that was not recorded as sound
_BLOCK_WEIGHTS = 200_000


def write_filtered(history: History, part: Part, path: Path, progress: Progress) -> None:
    """From the run's last pass through the signal."""
    problem, blocks = history.plan.problem, []
    length = max(1, _BLOCK_WEIGHTS // problem.size)
    for first in range(0, problem.rows, length):
        progress(first / problem.rows)
        blocks.append(filter_outputs(history, history.updates, first, min(problem.rows, first + length)))
    outputs, table = np.concatenate(blocks), problem.data.table
    sound = outputs if part == "output" else problem.targets[:, 0] - outputs
    write_wav(path, sound, (table and table.sample_rate) or _USUAL_SAMPLE_RATE)
