"""Sample orders. Each epoch's is a function of (seed, stream, repeat, epoch), so any can be drawn again."""

import numpy as np

from gradviz.engine.arrays import Array
from gradviz.engine.compiling import inline

SHUFFLE, CYCLIC, RANDOM = range(3)
ORDERS = {"shuffle": SHUFFLE, "cyclic": CYCLIC, "random": RANDOM}


@inline
def mix(key: np.uint64, count: int) -> np.uint64:
    """Number `count` of the SplitMix64 sequence that starts at `key`."""
    z = key + np.uint64(count + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inline
def _below(key: np.uint64, count: int, bound: int) -> np.uint64:
    return ((mix(key, count) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)


@inline
def reset_order(rows: Array, first_row: int) -> None:
    for place in range(rows.size):
        rows[place] = first_row + place


@inline
def draw_place(order: int, key: np.uint64, rows: Array, place: int) -> None:
    """Settle `rows[place]`, once, given that the places before it are settled."""
    here = np.uint64(place)
    if order == SHUFFLE:  # Fisher and Yates, from the front
        there = here + _below(key, place, rows.size - place)
        rows[here], rows[there] = rows[there], rows[here]
    elif order == RANDOM:
        rows[here] += _below(key, place, rows.size) - here  # it holds the first row + its place
