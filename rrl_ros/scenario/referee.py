"""Keeps score from the ground truth. No robot hears from it."""

from collections.abc import Iterable
from typing import Any

from rrl_ros.reports.journal import Verdict, note
from rrl_ros.robot.arm.planning import is_unfolded
from rrl_ros.robot.desk import Ending, Fate
from rrl_ros.robot.senses import Requests
from rrl_ros.robot.tiago import HOME, REACH
from rrl_ros.scenario.chronicle import Chronicle
from rrl_ros.scenario.contacts import Contacts
from rrl_ros.scenario.scenario import Scenario, Wish
from rrl_ros.scenario.snapshot import Snapshot

RESULT = "result.json"
_SETTLING = 0.5
"""An item is delivered once it has lain at its destination this long."""
_MISTAKEN = "the robot took it for delivered, but it is not there"


class Referee:
    def __init__(self, scenario: Scenario, time_limit: float | None = None) -> None:
        self._scenario, self._surfaces = scenario, scenario.surfaces
        self._contacts, self._chronicle = Contacts(scenario), Chronicle(scenario)
        self._open = {(wish.id, wish.item): wish for wish in scenario.truth.wishes}
        self._time_limit = time_limit or _generous_limit(scenario)
        self._arrived: dict[Wish, float] = {}
        self._failures: list[dict[str, str]] = []
        self._served = self._late = 0
        self._reached_at: dict[str, float] = {}
        """By item, the last time at which the arm that holds it was still folded."""
        self._handovers: dict[str, list[float]] = {}
        self.seconds: dict[Wish, float] = {}
        """From when each delivered request became known, until its item lay in place."""
        self._last = Snapshot(0.0, scenario.site.briefing.start, HOME, scenario.truth.items, None)

    @property
    def is_over(self) -> bool:
        return not self._open

    def watch(self, now: Snapshot, requests: Requests, endings: Iterable[Ending]) -> None:
        """`endings` are the robot's. What it takes for served is for the truth to say."""
        if now.others != self._last.others:
            self._surfaces = self._scenario.surfaces_with(now.others)
        for number in self._contacts.watch(now):
            self._chronicle.note_collision(now, number)
        self._note_reaching(now)
        self._last, was_over = now, self.is_over
        positions = {item.name: item.position for item in now.items}
        first_in_line: set[str] = set()
        for request in requests.known:
            wish = self._open.get((request.id, request.item))
            if wish is None or wish.item in first_in_line:
                continue
            first_in_line.add(wish.item)
            if any(each.held == wish.item for each in now.figures) or not self._surfaces[
                wish.to
            ].holds(positions[wish.item]):
                self._arrived.pop(wish, None)
            elif now.time - self._arrived.setdefault(wish, now.time) >= _SETTLING:
                self._deliver(wish, self._arrived[wish] - request.known_since)
        given_up = {
            each.request[:2]: _MISTAKEN if each.fate == Fate.SERVED else each.reason
            for each in endings
            if each.fate != Fate.SERVED or now.time > each.time + 2 * _SETTLING
        }
        known = {(request.id, request.item) for request in requests.known}
        for key, wish in list(self._open.items()):
            reason = given_up.get(key if key in known else ("", wish.by or ""))
            if reason and wish not in self._arrived:
                self._fail(wish, reason)
            elif now.time >= self._time_limit:
                self._fail(wish, f"not served within the run's limit of {self._time_limit:g} s")
        self._chronicle.watch(now, is_last=self.is_over and not was_over)

    def _note_reaching(self, now: Snapshot) -> None:
        for each in now.figures:
            if each.held and not is_unfolded(each.joints[REACH]):
                self._reached_at[each.held] = now.time

    def _deliver(self, wish: Wish, seconds: float) -> None:
        self.seconds[wish] = seconds
        if wish.together and wish.item in self._reached_at:
            self._handovers.setdefault(wish.id, []).append(self._reached_at[wish.item])
        if wish.within is not None and seconds > wish.within:
            self._late += 1
            self._fail(wish, f"delivered {seconds - wish.within:.1f} s late", "late")
        else:
            self._served += 1
            note(Verdict(self._arrived[wish], wish.id, wish.item, "served"))
            del self._open[wish.id, wish.item]

    def _fail(self, wish: Wish, reason: str, fate: str = "failed") -> None:
        note(Verdict(self._arrived.get(wish, self._last.time), wish.id, wish.item, fate, reason))
        self._failures.append({"id": wish.id, "item": wish.item, "reason": reason})
        del self._open[wish.id, wish.item]

    def result(self) -> dict[str, Any]:
        return {
            "requests": len(self._scenario.truth.wishes),
            "served": self._served,
            "late": self._late,
            "failures": self._failures,
            "collisions": self._contacts.count,
            "joint_gap": round(max([0.0, *(max(e) - min(e) for e in self._handovers.values())]), 1),
            "sim_seconds": round(self._last.time, 1),
            "items": {
                item.name: [round(each, 3) for each in item.position] for item in self._last.items
            },
        }


def _generous_limit(scenario: Scenario) -> float:
    """Time to search the whole floor, and to cross it four times for each item."""
    floor, wishes, faults = scenario.site.floor, scenario.truth.wishes, scenario.truth.faults
    metres = floor.area + 4 * len(wishes) * sum(floor.walls.shape) * floor.resolution
    latest = max([0.0, *(wish.at for wish in wishes), *(f.until or f.at for f in faults)])
    seconds = 300 + 120 * len(wishes) + metres / scenario.site.briefing.speed
    return round(latest + seconds * (2 if faults else 1))  # recovering takes time
