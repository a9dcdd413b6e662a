"""What an adaptive filter put out while it learned."""

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.history import History


def is_online(history: History) -> bool:
    """Whether the run meets the samples in the order of time."""
    return history.plan.order == "cyclic" and not history.plan.is_full_batch


def samples_seen(history: History, update: int) -> int:
    """Of the current pass through the signal."""
    plan = history.plan
    if not is_online(history):
        return plan.problem.rows
    return min(plan.problem.rows, ((update - 1) % plan.per_epoch + 1) * plan.batch) if update else 0


def filter_outputs(history: History, update: int, first: int, stop: int) -> Array:
    """The outputs for samples `first` to `stop`, in the pass that `update` belongs to. Each is from the
    weights before that sample's update; a run that is not online uses its weights at `update` throughout."""
    plan, inputs = history.plan, history.plan.problem.inputs[first:stop]
    if plan.problem.kind != "linear" or not is_online(history) or not len(inputs):
        return plan.problem.outputs(history.weights_at(update), inputs)[:, 0]
    pass_start = max(0, update - 1) // plan.per_epoch * plan.per_epoch
    updates, places = np.unique(
        np.minimum(pass_start + np.arange(first, stop) // plan.batch, update), return_inverse=True
    )
    return np.einsum("ij,ij->i", inputs, history.weights_of(updates)[places])
