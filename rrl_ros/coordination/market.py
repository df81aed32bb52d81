"""What there is to do, and what each robot says that it would take."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from rrl_ros.kernels import Floats, Ints, starts_of

IN_HAND = ""
"""As a place: wherever the robot that bids is now."""
_COMMITMENT = 1e4
"""So many new items do not outweigh one that has been promised."""


class Goal(NamedTuple):
    """To bring an item. The last action must lie between `opens` and `closes` (Definition 33).

    With no id, it is to answer the call of the person who is its item and both its places.
    """

    id: str
    item: str
    source: str
    to: str
    opens: float = 0.0
    closes: float = math.inf
    available: float = 0.0
    """From when the item lies at its source."""


Lot = tuple[Goal, ...]
"""What is sold as one: a goal, or the parts of a joint goal, which begin at the same moment."""


def into_lots(goals: Iterable[tuple[Goal, bool]]) -> list[Lot]:
    """Each goal comes with whether it is to be `together` with the others of its id."""
    lots: list[Lot] = []
    for (_, is_joint), own in groupby(goals, lambda each: (each[0].id, each[1])):
        parts = tuple(goal for goal, _ in own)
        lots += [parts] if is_joint else zip(parts)
    return lots


class Bid(NamedTuple):
    """One robot's, for every goal, from every place at which a commitment could leave it."""

    place: int
    ready: float
    """Where and when what it is doing now will leave it."""
    leads: Floats
    """By place and goal, the seconds until it can begin the last action. Infinite if it cannot."""
    finals: Floats
    """By goal, the seconds of that action."""


class Tender(NamedTuple):
    """A call for bids. They are for its places, and then for IN_HAND."""

    time: float
    places: list[str]
    lots: list[Lot]


class Market(NamedTuple):
    places: Ints
    ready: Floats
    leads: Floats
    finals: Floats
    """The bids, by robot."""
    opens: Floats
    """By robot and goal."""
    closes: Floats
    destinations: Ints
    lots: Ints
    """By goal."""
    firsts: Ints
    """Lot n has the goals from `firsts[n]` up to `firsts[n + 1]`."""
    worths: Floats


def new_market(
    places: Sequence[str], lots: Sequence[Lot], bids: Sequence[Bid], promised: int = 0
) -> Market:
    """The first lots may have been `promised` already."""
    goals, numbers = [*chain(*lots)], {name: number for number, name in enumerate(places)}
    starts, ready, leads, finals = (np.array(each) for each in zip(*bids, strict=True))
    opens, closes, available = np.array([each[4:] for each in goals], float).reshape(-1, 3).T
    sources, destinations = (
        np.array([(numbers[each.source], numbers[each.to]) for each in goals], np.int32)
        .reshape(-1, 2)
        .T.copy()
    )
    from_source = np.ascontiguousarray(leads[:, sources, np.arange(len(goals))])
    sizes = np.array([*map(len, lots)], np.int32)
    return Market(
        starts.astype(np.int32), ready.astype(float), leads, finals,
        np.maximum(opens, np.where(available > 0, available + from_source, 0.0)), closes.copy(),
        destinations, np.repeat(np.arange(len(lots), dtype=np.int32), sizes), starts_of(sizes),
        np.where(np.arange(len(lots)) < promised, _COMMITMENT * sizes, sizes),
    )  # fmt: skip
