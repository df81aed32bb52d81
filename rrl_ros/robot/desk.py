"""The list of open requests, from wherever they came, and how each ended."""

import math
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import IntEnum
from typing import NamedTuple
from unicodedata import combining, normalize

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Request, Requests
from rrl_ros.robot.site import Briefing

OPEN_LIMIT = 1000
ENDINGS_KEPT = 50


class Fate(IntEnum):
    """As in rrl_msgs/Ending."""

    SERVED = 0
    GIVEN_UP = 1
    CANCELLED = 2
    REFUSED = 3


class Ending(NamedTuple):
    """A caller who is given up has a request with no id, and their name for its item."""

    request: Request
    fate: Fate
    reason: str
    time: float


@dataclass
class Ledger:
    """It outlives a restart of the node."""

    open: list[Request] = field(default_factory=list)
    endings: list[Ending] = field(default_factory=list)
    callers: tuple[str, ...] = ()
    heard: set[tuple[str, str]] = field(default_factory=set)
    """The ids and items that the world has told of, and still does."""
    entered: int = 0


class Desk:
    def __init__(self, briefing: Briefing, ledger: Ledger | None = None) -> None:
        self._briefing, self.ledger, self._beliefs = briefing, ledger or Ledger(), Beliefs()
        self._abandoned: set[str] = set()

    @property
    def orders(self) -> Requests:
        return Requests(self.ledger.callers, tuple(self.ledger.open))

    def hear(self, world: Requests) -> None:
        ledger = self.ledger
        new = [each for each in world.known if (each.id, each.item) not in ledger.heard]
        ledger.heard, ledger.callers = {(e.id, e.item) for e in world.known}, world.callers
        for each in new:
            if cause := self._fault_in(each):
                self._record([each], Fate.REFUSED, cause)
            else:
                ledger.open.append(each)

    def add(self, item: str, to: str, within: float | None = None, name: str = "") -> Request:
        """With the id of an open request for the same thing, it is that request."""
        ledger = self.ledger
        for each in ledger.open:
            if each.id == name and (each.item, each.to) == (item, to):
                return each
        taken = {each.id for each in ledger.open} | {each for each, _ in ledger.heard}
        taken |= {each.request.id for each in ledger.endings}
        if name and name in taken:
            raise InputError(f"the id '{name}' is in use, or was a moment ago")
        if len(ledger.open) >= OPEN_LIMIT:
            raise InputError(f"{OPEN_LIMIT:,} requests are open, which is the limit")
        request = Request(name, item, to, self._beliefs.time, within)
        if cause := self._fault_in(request) or self._slip_in(to):
            raise InputError(cause)
        while not request.id or request.id in taken:
            ledger.entered += 1
            request = request._replace(id=f"order-{ledger.entered}")
        ledger.open.append(request)
        return request

    @property
    def _places(self) -> list[str]:
        return [*self._briefing.tables, *self._briefing.people, *self._beliefs.known_people()]

    def _fault_in(self, request: Request) -> str:
        briefing, (name, item, to, _, within, _) = self._briefing, request
        places = self._places
        is_a_name = 0 < len(to.strip()) <= 100 and to.isprintable()
        may_turn_up = (
            not briefing.roster and is_a_name and to not in (*briefing.items, briefing.robot)
        )
        if item not in briefing.items:
            return f"there is no item called '{item}'{did_you_mean(item, briefing.items)}"
        if to not in places and not may_turn_up:
            return f"there is no table or person called '{to}'{did_you_mean(to, places)}"
        if within is not None and not 0 < within < math.inf:
            return f"`within` must be more than 0 seconds, not {within:g}"
        if len(name) > 100 or not name.isprintable():
            return "an id has at most 100 printable characters"
        return ""

    def _slip_in(self, to: str) -> str:
        """A name that is nearly a known one is more likely mistyped than a stranger's."""
        places = self._places
        alike = get_close_matches(_plain(to), by_plain := {_plain(e): e for e in places}, 1, 0.85)
        if to in places or not alike:
            return ""
        return f"it knows nobody and no table called '{to}'; did you mean '{by_plain[alike[0]]}'?"

    def cancel(self, name: str) -> list[Request]:
        """By id, or else by item."""
        found = [each for each in self.ledger.open if each.id == name]
        found = found or [each for each in self.ledger.open if each.item == name]
        self._end(found, Fate.CANCELLED, "cancelled")
        return found

    def withdraw(self, request: Request) -> None:
        self._end([request], Fate.CANCELLED, "cancelled")

    def believe(self, beliefs: Beliefs) -> None:
        self._beliefs, served = beliefs, {(each.id, each.item) for each in beliefs.served}
        for each in [each for each in self.ledger.open if (each.id, each.item) in served]:
            delay = beliefs.time - each.due
            self._end([each], Fate.SERVED, f"delivered {delay:.1f} s late" if delay > 0 else "")

    def give_up(self, reasons: dict[tuple[str, str], str]) -> None:
        """By id and item, or by no id and a caller."""
        for each in [*self.ledger.open]:
            if reason := reasons.get((each.id, each.item)):
                self._end([each], Fate.GIVEN_UP, reason)
        callers = {name: reason for (id_, name), reason in reasons.items() if not id_}
        for name in sorted(callers.keys() - self._abandoned):
            self._record([Request("", name, "", self._beliefs.time)], Fate.GIVEN_UP, callers[name])
        self._abandoned = {*callers}

    def give_up_all(self, reason: str) -> None:
        self._end([*self.ledger.open], Fate.GIVEN_UP, reason)
        self.give_up({("", name): reason for name in self.ledger.callers})

    def _end(self, requests: list[Request], fate: Fate, reason: str) -> None:
        ending = [each for each in requests if each in self.ledger.open]
        self.ledger.open = [each for each in self.ledger.open if each not in ending]
        self._record(ending, fate, reason)

    def _record(self, requests: list[Request], fate: Fate, reason: str) -> None:
        self.ledger.endings += [Ending(each, fate, reason, self._beliefs.time) for each in requests]

    def forget_old_endings(self) -> None:
        """Call once all have been made known."""
        del self.ledger.endings[:-ENDINGS_KEPT]


def _plain(name: str) -> str:
    return "".join(each for each in normalize("NFD", name.casefold()) if not combining(each))
