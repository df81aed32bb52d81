"""Writes a fleet's problem as PDDL, and its schedule as a timed plan."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import ROUND_DOWN, Decimal
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

from rrl_ros.coordination.bidding import Chart
from rrl_ros.coordination.clearing import task_of
from rrl_ros.coordination.market import Goal, Lot
from rrl_ros.coordination.pddl.export_domain import (
    FETCHING,
    HANDING_OVER,
    HANDLING,
    domain_text,
    hand_over_action,
    lot_predicate,
)
from rrl_ros.coordination.pddl.names import distinct
from rrl_ros.coordination.schedule import Award, Schedule
from rrl_ros.errors import InputError, Location
from rrl_ros.files import drafting, write_atomically

_SIGNATURE = "; Written by rrl allocate."
_MOMENT, _SHORTENING = Decimal("0.001"), Decimal("0.01")
"""In PDDL, an action cannot begin at the instant at which the one that it needs ends. Seconds and
metres are stated a little short, so that the plan can leave a gap and keep the schedule's times.
"""


class Fleet(NamedTuple):
    """Each robot starts at the place that has its name."""

    chart: Chart
    speeds: Mapping[str, float]
    skills: Mapping[str, Sequence[str]]
    seconds: Mapping[str, float]
    """By skill."""
    items: Mapping[str, str]
    lots: Sequence[Lot]


def write_pddl(fleet: Fleet, schedule: Schedule, folder: Path) -> None:
    export = _Export(fleet, schedule)
    texts = {
        folder / "domain.pddl": domain_text([*map(len, export.lots)], _MOMENT),
        folder / "problem.pddl": export.problem(),
        folder / "plan.pddl": export.plan(),
    }
    for path in filter(Path.exists, texts):
        if not path.read_bytes().startswith(_SIGNATURE.encode()):
            raise InputError("this is your own file: export to another folder", Location(path))
    with drafting(folder) as draft:
        for path, text in texts.items():
            write_atomically(draft / path.name, f"{_SIGNATURE}\n{text}")


def _rounded(number: float) -> Decimal:
    return Decimal(number).quantize(_MOMENT)


def _shortened(number: float) -> Decimal:
    return max(_rounded(number) - _SHORTENING, _MOMENT)


def _named(kind: str, names: Sequence[str]) -> dict[str, str]:
    return dict(zip(names, distinct(kind, names), strict=True))


class _Export:
    def __init__(self, fleet: Fleet, schedule: Schedule) -> None:
        self._fleet, self._schedule = fleet, schedule
        self._awards = {task_of(each.goal): each for each in schedule.awards}
        self._robots, self._items = _named("robot", [*fleet.speeds]), _named("item", [*fleet.items])
        self._numbers = {name: number for number, name in enumerate(fleet.chart.places)}
        self._places: dict[str, str] = {}
        for sort in ("table", "person", "start"):
            self._places |= _named(sort, [e for e in self._numbers if self._sort(e) == sort])
        self._goals = sorted(chain(*fleet.lots), key=lambda each: each.opens)
        names = distinct("for", (f"{each.id} {each.item}" for each in self._goals))
        self._requests = dict(zip(map(task_of, self._goals), names, strict=True))
        self._earlier, last = {}, defaultdict[str, str](lambda: "nothing")
        for task, name in self._requests.items():
            self._earlier[task] = last[task[1]]
            if task in self._awards:
                last[task[1]] = name
        rests = (tuple(e for e in lot if not self._is_in_place(e)) for lot in fleet.lots)
        self.lots = [*filter(None, rests), *zip(filter(self._is_in_place, self._goals))]
        self._free: defaultdict[str, Decimal] = defaultdict(Decimal)
        """From when each robot and item may be used again."""

    def _is_in_place(self, goal: Goal) -> bool:
        return task_of(goal) in self._awards and not self._awards[task_of(goal)].robot

    def _sort(self, place: str) -> str:
        if place in self._robots:
            return "start"
        return "table" if place in self._fleet.chart.tables else "person"

    def _metres(self, start: str, end: str) -> float:
        return float(self._fleet.chart.metres[self._numbers[start], self._numbers[end]])

    def _pace(self, robot: str) -> Decimal:
        return (1 / Decimal(str(self._fleet.speeds[robot]))).quantize(_MOMENT**2, ROUND_DOWN)

    def _seconds(self, action: str) -> Decimal:
        return _shortened(self._fleet.seconds[action.replace("-", "_")])

    def problem(self) -> str:
        goals = [f"(served {self._requests[task]})" for task in self._awards] + [
            f"; (served {self._requests[task_of(goal)]}) is left out: {reason}"
            for goal, reason in self._schedule.refusals
        ]
        sections = (
            (":objects", self._objects(), ")"),
            (":init", chain(self._robot_facts(), self._floor_facts(), self._request_facts()), ")"),
            (":goal (and", goals, "))"),
        )
        lines = ["(define (problem scenario)", "  (:domain deliveries)"]
        for opening, content, closing in sections:
            lines += [f"  ({opening}", *(f"    {each}" for each in content), f"  {closing}"]
        return "\n".join([*lines, ")\n"])

    def _objects(self) -> Iterator[str]:
        for kind, names in (("robot", self._robots), ("item", self._items)):
            yield from (f"{own} - {kind} ; {name}" for name, own in names.items())
        for name, own in self._places.items():
            yield f"{own} - {'place' if name in self._robots else self._sort(name)} ; {name}"
        for (name, item), own in self._requests.items():
            yield f"{own} - request ; {name}: {item}"

    def _robot_facts(self) -> Iterator[str]:
        yield " ".join(f"(= ({each}-time) {self._seconds(each)})" for each in HANDLING)
        for robot, own in self._robots.items():
            yield f"(robot-at {own} {self._places[robot]}) (idle {own}) (empty-handed {own})"
            skills = [each.replace("_", "-") for each in self._fleet.skills[robot]]
            able = (f" (can-{each} {own})" for each in ("move", *HANDLING) if each in skills)
            yield f"(= (pace {own}) {self._pace(robot)})" + "".join(able)

    def _floor_facts(self) -> Iterator[str]:
        for item, place in self._fleet.items.items():
            yield f"(item-at {self._items[item]} {self._places[place]})"
        for start, end in product(self._places, repeat=2):
            ends, metres = f"{self._places[start]} {self._places[end]}", self._metres(start, end)
            if end != start and end not in self._robots and metres < math.inf:
                yield f"(way {ends}) (= (distance {ends}) {_shortened(metres)})"
            else:  # validators want every number defined
                yield f"(= (distance {ends}) 0)"

    def _request_facts(self) -> Iterator[str]:
        yield "(served nothing)"
        for lot in self.lots:
            yield f"({lot_predicate(len(lot))} {' '.join(self._requests[e[:2]] for e in lot)})"
        for goal in self._goals:
            own, earlier = self._requests[task_of(goal)], self._earlier[task_of(goal)]
            yield f"(asks {own} {self._items[goal.item]} {self._places[goal.to]})"
            yield f"(follows {own} {earlier})"
            opens = _rounded(goal.opens)
            yield f"(at {opens} (open {own}))" if opens else f"(open {own})"
            if goal.closes < math.inf:
                yield f"(at {max(_rounded(goal.closes), opens + _MOMENT)} (not (open {own})))"

    def plan(self) -> str:
        lots = [
            [self._awards[e[:2]] for e in lot] for lot in self.lots if lot[0][:2] in self._awards
        ]
        order = {task: number for number, task in enumerate(self._requests)}
        lots.sort(key=lambda lot: (lot[0].start, order[task_of(lot[0].goal)]))
        places, steps = {robot: robot for robot in self._robots}, list[tuple[Decimal, str]]()
        for lot in lots:
            for each in lot:
                if each.robot:
                    steps += self._fetch(each, each.robot, places[each.robot])
                    places[each.robot] = each.goal.to
            steps.append(self._hand_over(lot))
        return "".join(f"{start:.3f}: {rest}\n" for start, rest in sorted(steps))

    def _step(
        self, earliest: float, users: Sequence[str], seconds: Decimal, *words: str
    ) -> tuple[Decimal, str]:
        start = max(_rounded(earliest), *(self._free[each] for each in users))
        self._free.update(dict.fromkeys(users, _rounded(float(start + seconds)) + 2 * _MOMENT))
        return start, f"({' '.join(words)}) [{seconds.normalize():f}]"

    def _fetch(self, award: Award, robot: str, place: str) -> Iterator[tuple[Decimal, str]]:
        own, (_, item, source, to, *_) = self._robots[robot], award.goal

        def move(start: str, end: str) -> tuple[Decimal, str]:
            seconds = _shortened(self._metres(start, end)) * self._pace(robot)
            ends = self._places[start], self._places[end]
            return self._step(award.sets_out, [robot], seconds, "move", own, *ends)

        if place != source:
            yield move(place, source)
        action, objects = FETCHING[self._sort(source)], (self._items[item], self._places[source])
        yield self._step(
            award.sets_out, [robot, item], self._seconds(action), action, own, *objects
        )
        yield move(source, to)

    def _hand_over(self, lot: Sequence[Award]) -> tuple[Decimal, str]:
        to, words, users = lot[0].goal.to, list[str](), list[str]()
        for goal, robot, *_ in lot:
            users += filter(None, (robot, goal.item))
            words += [self._robots[robot]] if robot else []
            words += self._items[goal.item], self._requests[goal[:2]], self._earlier[goal[:2]]
        action, seconds = "find-in-place", _MOMENT
        if lot[0].robot:
            action = hand_over_action(self._sort(to), len(lot))
            seconds = self._seconds(HANDING_OVER[self._sort(to)])
        return self._step(lot[0].start, users, seconds, action, *words, self._places[to])
