"""Has a working fleet follow a user's PDDL plan, and plans again from its feedback (§5.7.2)."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import chain

from rrl_ros.coordination.clearing import task_of
from rrl_ros.coordination.dispatcher import Dispatcher
from rrl_ros.coordination.market import Bid, Goal, Lot, Tender
from rrl_ros.coordination.pddl.matching import match, mismatch
from rrl_ros.coordination.pddl.plans import Delivery, Feedback, no_plan
from rrl_ros.coordination.pddl.script import Script, Stage
from rrl_ros.coordination.pddl.search import Search
from rrl_ros.coordination.ruling import Ruling
from rrl_ros.robot.senses import Task


class Steward:
    """It lets the dispatcher give a planned goal only to its robot, and only when its turn has
    come. Goals that the PDDL has no say in are shared as ever.
    """

    def __init__(self, script: Script, dispatcher: Dispatcher, say: Callable[[str], None]) -> None:
        self.script, self._dispatcher, self._say = script, dispatcher, say
        self._search: Search | None = None
        self._last_question: object = None
        self._unable: dict[str, set[str]] = {}
        """By robot, the items for which its last bid had no way."""
        self._bidders: set[str] = set()
        self._is_announced = False
        dispatcher.rule = self._rule

    def _rule(
        self, tender: Tender, bids: Mapping[str, Bid], barred: Collection[tuple[str, Task]],
        absent: Collection[str],
    ) -> Ruling:  # fmt: skip
        lots = [lot for lot in tender.lots if lot[0].id]
        self.script.note_endings([*chain(*lots)], self._dispatcher.commons.places, tender.time)
        for robot, bid in bids.items():
            leads = zip(chain(*tender.lots), bid.leads[bid.place], strict=True)
            self._unable[robot] = {each.item for each, lead in leads if lead == math.inf}
        unable = {(robot, item) for robot, items in self._unable.items() for item in items}
        unable |= {(robot, item) for robot, (_, item) in barred}
        unable |= {(r, item) for r in self._dispatcher.queues for item in self.script.abandoned}
        self._keep_planning(self._feedback(unable, absent))
        if not self._is_announced:
            self._announce()
        self._bidders = {*bids}
        return self._ruling(lots, self._feedback(unable, absent))

    def _feedback(self, unable: set[tuple[str, str]], absent: Collection[str]) -> Feedback:
        """A delivery whose robot has failed it is taken back."""
        dispatcher = self._dispatcher
        feedback = Feedback(
            dispatcher.time, (), frozenset(absent), frozenset(unable),
            frozenset(self.script.asked),
        )  # fmt: skip
        for stage in self.script.stages:
            stage.is_released &= not _is_failed(stage.delivery, feedback)
        under_way = {p.item for e in self.script.pending if e.is_released for p in e.delivery.parts}
        return replace(
            feedback,
            history=tuple(replace(each.delivery, after={}) for each in self.script.committed),
            places={
                item: place
                for item, place in dispatcher.commons.places.items()
                if item not in under_way and place not in dispatcher.queues
            },
        )

    def _keep_planning(self, feedback: Feedback) -> None:
        script = self.script
        if self._search and (answer := self._search.poll()):
            is_current, self._search = self._search.feedback.history == feedback.history, None
            if answer.deliveries is None:
                script.cause = answer.cause
                self._say(f"no new plan: {answer.cause}")
            elif is_current:
                script.adopt(answer)
                self._is_announced = False
                return
        waiting = [each.delivery for each in self.script.pending if not each.is_released]
        doubtful = [each for each in waiting if _is_in_doubt(each, waiting, feedback)]
        is_lacking = any(self._awaits_a_plan(item, feedback) for item, _ in feedback.asked)
        question = feedback, {*map(str, doubtful)}
        if (doubtful or is_lacking) and not self._search and question != self._last_question:
            self._search, self._last_question = Search(script.setting, feedback), question
            script.cause = ""
            self._say("plans again")

    def _announce(self) -> None:
        parts = (part for each in self.script.pending for part in each.delivery.parts)
        plan = ", ".join(f"{each.robot} brings {each.item} to {each.to}" for each in parts)
        self._say(f"the plan: {plan or 'nothing'}")
        self._is_announced = True

    def _ruling(self, lots: list[Lot], feedback: Feedback) -> Ruling:
        script, ruling = self.script, Ruling()
        done = [number for number, each in enumerate(script.stages) if each.done_at is not None]
        numbers = match([each.delivery for each in script.stages], lots, done)
        for lot in lots:
            if lot in numbers:
                self._rule_on(script.stages[numbers[lot]], lot, feedback, ruling)
            elif any(self._awaits_a_plan(each.item, feedback) for each in lot):
                self._hold(lot, no_plan(script.cause), ruling)
        return ruling

    def _awaits_a_plan(self, item: str, feedback: Feedback) -> bool:
        return item in self.script.withheld and feedback.leaves_any(self._dispatcher.queues, item)

    def _rule_on(self, stage: Stage, lot: Lot, feedback: Feedback, ruling: Ruling) -> None:
        delivery, stage.tasks = stage.delivery, tuple(map(task_of, lot))
        needs = [(self.script.stages[number], wait) for number, wait in delivery.after.items()]
        times = [math.inf if e.done_at is None else e.done_at + wait for e, wait in needs]
        reason = mismatch(delivery, lot) or self._obstacle(stage, [e for e, _ in needs], feedback)
        stage.is_released |= not reason and feedback.time >= max([delivery.opens, *times])
        if not stage.is_released:
            self._hold(lot, reason, ruling)
            return
        parts = {each.item: each for each in delivery.parts}
        for goal in lot:
            part, task = parts[goal.item], task_of(goal)
            self._bar(goal, self._dispatcher.queues.keys() - {part.robot}, ruling)
            if part.robot not in self._bidders:
                ruling.reasons[task] = f"it is planned for {part.robot}, which has not bid"
            if any(each.item and each.place == goal.source for each in part.steps):
                ruling.plans[task] = tuple(each.words for each in part.steps)

    def _obstacle(self, stage: Stage, needs: list[Stage], feedback: Feedback) -> str:
        """That waiting will not remove."""
        if _is_failed(stage.delivery, feedback):
            robots = " and ".join(each.robot for each in stage.delivery.parts)
            return f"it was planned for {robots}, and there is no other plan: {self.script.cause}"
        if not stage.is_released and stage.delivery.due < feedback.time:
            return f"too late for the PDDL, and there is no other plan: {self.script.cause}"
        for each in needs:
            if (
                each.done_at is None
                and {p.item for p in each.delivery.parts} & self.script.abandoned
            ):
                return f"it comes after {each.delivery}, which was not served"
        return ""

    def _hold(self, lot: Lot, reason: str, ruling: Ruling) -> None:
        """Nothing is given up while the planner may yet find a way."""
        for goal in lot:
            self._bar(goal, self._dispatcher.queues, ruling)
            if reason and not self._search:
                ruling.reasons[task_of(goal)] = reason
            else:
                ruling.waiting.add(task_of(goal))

    def _bar(self, goal: Goal, robots: Collection[str], ruling: Ruling) -> None:
        """A robot that has the item in its hand goes on."""
        holder = self._dispatcher.commons.places[goal.item]
        ruling.barred.update((each, task_of(goal)) for each in robots if each != holder)


def _is_failed(delivery: Delivery, feedback: Feedback) -> bool:
    return any(e.robot in feedback.absent or e[:2] in feedback.barred for e in delivery.parts)


def _is_in_doubt(delivery: Delivery, waiting: list[Delivery], feedback: Feedback) -> bool:
    """Also if it would leave an item somewhere on the way to where that is asked for."""
    later = {part[1:3] for each in waiting[waiting.index(delivery) + 1 :] for part in each.parts}
    wanted = {item for item, _ in later & feedback.asked}
    is_detour = any(e.item in wanted and e[1:3] not in feedback.asked for e in delivery.parts)
    return _is_failed(delivery, feedback) or delivery.due < feedback.time or is_detour
