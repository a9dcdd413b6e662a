"""Array types, and the seeded source of every random number outside the training loop."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def seeded(*key: int) -> np.random.RandomState:
    # RandomState's distributions are frozen across numpy versions, so saved experiments reproduce.
    return np.random.RandomState(np.random.PCG64(key))


def norm(vector: Array) -> float:
    """Euclidean length, safe from overflow and underflow."""
    return float(np.hypot.reduce(np.abs(vector), initial=0.0))
