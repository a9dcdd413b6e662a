"""The logistic neuron's optimum, where it has one."""

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.bowl import Bowl, blocks


def most_likely_weights(inputs: Array, targets: Array, bowl: Bowl) -> Array | None:
    """By Newton's method with step halving. None where a boundary separates the classes, wholly or but
    for points on it: the loss then falls for ever as the weights grow."""
    whitening, t = bowl.whitening, targets[:, 0]
    rows, rank = len(inputs), whitening.shape[1]
    w, s = np.zeros(inputs.shape[1]), np.zeros(rows)
    if not rank:
        return w

    def loss(s: Array) -> float:
        return float(np.mean(np.maximum(s, 0) - t * s + np.log1p(np.exp(-np.abs(s)))))

    for _ in range(100):
        if np.all(np.where(s > 0, t == 1, (t == 0) & (s < 0))):
            return None
        y = 0.5 + 0.5 * np.tanh(s / 2)
        hessian = np.zeros((rank, rank))
        for block in blocks(rows, rank):
            white = inputs[block] @ whitening
            hessian += white.T @ (white * (y[block] * (1 - y[block]))[:, None])
        if np.linalg.eigvalsh(hessian)[0] < 1e-11:
            return None
        step = whitening @ np.linalg.solve(hessian, (t - y) @ inputs @ whitening)
        change, before = inputs @ step, loss(s)
        if np.abs(change).max() < 1e-7:
            return bowl.shortest(w + step)
        share = next((k for k in 0.5 ** np.arange(30) if loss(s + k * change) <= before + 1e-14), 0.0)
        w, s = w + share * step, s + share * change
    return None
