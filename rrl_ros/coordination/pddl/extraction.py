"""Maps a temporal plan to each robot's time-bounded goals and plans (§5.7.2, step 2)."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from unified_planning.model import Problem

from rrl_ros.coordination.pddl.happenings import Happening
from rrl_ros.coordination.pddl.mapping import PddlMapping
from rrl_ros.coordination.pddl.plans import Delivery, Feedback, Part, Step, Timed

_CLOCK = -1
Waits = dict[int, float]
"""The seconds that must pass after some deliveries, by number, and on the `_CLOCK`."""


def _latest(waits: Iterable[Waits]) -> Waits:
    return dict(sorted(each for own in waits for each in own.items()))


def deliveries_in(
    plan: Sequence[Timed], problem: Problem, mapping: PddlMapping, feedback: Feedback
) -> tuple[Delivery, ...]:
    """The plan goes on from the history, and `problem` is as it was before that."""
    return _Extraction(plan, problem, mapping, feedback).deliveries()


class _Extraction:
    """A robot's actions belong to its next hand-over. Their durations in the plan are only the
    planner's estimates, so a delivery waits for what it needs and not for its planned time.
    """

    def __init__(
        self, plan: Sequence[Timed], problem: Problem, mapping: PddlMapping, feedback: Feedback
    ) -> None:
        self._mapping, self._history, self._now = mapping, feedback.history, feedback.time
        past = {each: number for number, own in enumerate(self._history) for each in own.actions}
        # Later than the history by the plan's clock, which keeps all actions in order.
        self._shift = shift = max([self._now, *(each.end + 1 for each in past)])
        ahead = [each._replace(start=each.start + shift, end=each.end + shift) for each in plan]
        self._all = [Happening(each, problem, mapping) for each in sorted([*past, *ahead])]
        self._owners = {each: past[each.timed] for each in self._all if each.timed in past}
        self._ahead = [each for each in self._all if each not in self._owners]
        self._literals = [
            (float(timing.delay), each.fluent)
            for timing, own in problem.timed_effects.items()
            for each in own
        ]

    def deliveries(self) -> tuple[Delivery, ...]:
        ends = [each for each in self._ahead if any(step.hands_over for step in each.steps)]
        found, parts = [*self._history], self._parts()
        for number, end in enumerate(ends, len(found)):
            self._claim(end, number)
            own = [each for each in self._ahead if self._owners.get(each) == number]
            waits = _latest(self._waits(each, number) for each in own)
            opens, actions = waits.pop(_CLOCK, 0.0), tuple(each.timed for each in own)
            found.append(Delivery(parts[end], actions, waits, opens, self._closes(end)))
        return tuple(found)

    def _parts(self) -> dict[Happening, tuple[Part, ...]]:
        parts: dict[Happening, tuple[Part, ...]] = {}
        pending: dict[str, list[Step]] = {}
        for happening in self._ahead:
            for step in happening.steps:
                pending.setdefault(step.robot, []).append(step)
                if step.hands_over:
                    part = Part(
                        step.robot, step.item, step.place, self._direct(pending.pop(step.robot))
                    )
                    parts[happening] = (*parts.get(happening, ()), part)
        return parts

    def _direct(self, steps: list[Step]) -> tuple[Step, ...]:
        """A robot finds its own way to where it has work, and carries one item."""
        own = [each for each in steps if each.item in ("", steps[-1].item)]
        return *(
            step
            for step, following in pairwise(own)
            if following.skill != "move" or step.skill != "move"
            if self._mapping.is_place(step.place)
        ), own[-1]

    def _needed_by(self, happening: Happening) -> list[Happening]:
        return [each for each in self._all[: self._all.index(happening)] if happening.needs(each)]

    def _claim(self, end: Happening, number: int) -> None:
        """Its robots' actions so far, and those of no robot that they need."""
        robots, own = {step.robot for step in end.steps}, set[Happening]()
        for each in reversed(self._all[: self._all.index(end) + 1]):
            is_needed = not each.steps and any(later.needs(each) for later in own)
            if each not in self._owners and (is_needed or robots & {e.robot for e in each.steps}):
                own.add(each)
        self._owners |= dict.fromkeys(own, number)
        self._known_waits: dict[Happening, Waits] = {}

    def _waits(self, happening: Happening, number: int) -> Waits:
        """Before this action can begin, as a part of that delivery."""
        if happening not in self._known_waits:
            found = [{_CLOCK: time} for time in self._changes(happening)[0]]
            for each in self._needed_by(happening):
                if not each.steps:  # nobody reports its end, so it takes as long as the PDDL says
                    seconds = each.timed.end - each.timed.start
                    before = _latest([{_CLOCK: 0.0}, self._waits(each, number)])
                    found.append({key: wait + seconds for key, wait in before.items()})
                elif (owner := self._owners.get(each, number)) < number:
                    found.append({owner: 0.0})
                else:
                    found.append(self._waits(each, number))
            self._known_waits[happening] = _latest(found)
        return self._known_waits[happening]

    def _changes(self, happening: Happening) -> tuple[list[float], list[float]]:
        """When timed literals change what it reads: before it ends, and from then on."""
        end = happening.timed.end - self._shift + self._now
        times = [time for time, fluent in self._literals if fluent in happening.reads]
        return [each for each in times if each < end], [each for each in times if each >= end]

    def _closes(self, end: Happening) -> float | None:
        return min(self._changes(end)[1], default=None)
