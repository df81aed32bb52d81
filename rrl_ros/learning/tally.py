"""Counts of things that are known by a 64-bit digest, in a table that never fills up."""

from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Singles, Words, inlined

_PROBES = 8


class Tally(NamedTuple):
    keys: Words
    counts: Singles
    """0 where a place is free."""


def new_tally(capacity: int) -> Tally:
    """`capacity` is a power of two."""
    return Tally(np.zeros(capacity, np.uint64), np.zeros(capacity, np.float32))


@inlined
def place_of(tally: Tally, key: np.uint64) -> int:
    """Where the key is, or else the place nearby with the lowest count."""
    last = len(tally.keys) - 1
    first = rarest = int(np.int64(key >> np.uint64(1))) & last
    for probe in range(_PROBES):
        place = (first + probe) & last
        if tally.keys[place] == key:
            return place
        if tally.counts[place] < tally.counts[rarest]:
            rarest = place
    return rarest


@inlined
def count_of(tally: Tally, key: np.uint64) -> float:
    place = place_of(tally, key)
    return float(tally.counts[place]) if tally.keys[place] == key else 0.0


@inlined
def add_one(tally: Tally, key: np.uint64) -> int:
    """Gives the key's place. A new key may push out a rare one."""
    place = place_of(tally, key)
    tally.counts[place] = tally.counts[place] + 1 if tally.keys[place] == key else 1
    tally.keys[place] = key
    return place
