"""Turn what a node knows at each moment into the few entries that its journal needs."""

import math
from collections.abc import Iterable, Mapping
from itertools import chain

from rrl_ros.coordination.clearing import Task, task_of
from rrl_ros.coordination.market import Bid, Tender
from rrl_ros.reports.journal import UNTIMED, Calling, Moved, Spot, Status, note
from rrl_ros.robot.desk import Ending, Ledger
from rrl_ros.robot.geometry import Thing
from rrl_ros.robot.senses import Request

_PERIOD, _HEARTBEAT = 0.49, 5.0
_REPEAT_ALL = 60.0
"""What stands still is noted again this often, so that it outlives the journal's rotation."""


class Tracer:
    """Notes what has moved, twice a second at most."""

    def __init__(self) -> None:
        self._spots: dict[str, Spot] = {}
        self._looked_at = self._noted_at = self._repeated_at = -math.inf

    def is_due(self, time: float) -> bool:
        return time - self._looked_at >= _PERIOD

    def trace(self, time: float, things: Iterable[Thing]) -> None:
        spots = {
            name: (int(sort), round(x, 2), round(y, 2), round(yaw, 2))
            for sort, name, (x, y, yaw), _ in things
        }
        if repeats := time - self._repeated_at >= _REPEAT_ALL:
            self._repeated_at = time
        moved = {name: at for name, at in spots.items() if repeats or at != self._spots.get(name)}
        changes = moved | dict.fromkeys(self._spots.keys() - spots.keys())
        if changes or time - self._noted_at >= _HEARTBEAT:
            note(Moved(round(time, 2), changes))
            self._noted_at = time
        self._spots, self._looked_at = spots, time


class Clerk:
    """Notes each call, and each request as it opens and as it ends."""

    def __init__(self) -> None:
        self._callers: tuple[str, ...] = ()
        self._open, self._endings = set[Request](), set[Ending]()

    def copy(self, time: float, ledger: Ledger) -> None:
        """`time` is 0 until the desk has heard from its robot."""
        if ledger.callers != self._callers:
            note(Calling(time or UNTIMED, ledger.callers))
        for request in (each for each in ledger.open if each not in self._open):
            note(Status(request.known_since, request))
        for request, fate, reason, ended in (e for e in ledger.endings if e not in self._endings):
            note(Status(ended, request, fate.name.lower().replace("_", " "), reason))
        self._callers, self._open, self._endings = ledger.callers, {*ledger.open}, {*ledger.endings}


def grounds_for_award(queue: list[Task], tender: Tender, bids: Mapping[str, Bid]) -> str:
    """Why a robot has the first goal of its queue."""
    columns = {task_of(goal): column for column, goal in enumerate(chain(*tender.lots))}
    offers = []
    for robot, bid in bids.items() if (column := columns.get(queue[0])) is not None else ():
        seconds = bid.leads[bid.place, column] + bid.finals[column]
        offers.append(f"{robot} {seconds:.0f} s" if seconds < math.inf else f"{robot} cannot")
    goals = ", then ".join(item for _, item in queue[:5]) + ", and more" * (len(queue) > 5)
    grounds = f"with all open goals weighed together, this robot's round is {goals}"
    return f"{grounds}. The bids for this goal alone: {', '.join(offers) or 'none'}"
