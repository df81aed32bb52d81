"""The plan that a working fleet follows, and how far it has got."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter

from rrl_ros.coordination.clearing import task_of
from rrl_ros.coordination.market import Goal
from rrl_ros.coordination.pddl.plans import Answer, Delivery, Setting
from rrl_ros.robot.senses import Task


@dataclass
class Stage:
    """How far one delivery of the plan has got."""

    delivery: Delivery
    tasks: tuple[Task, ...] = ()
    is_released: bool = False
    done_at: float | None = None


@dataclass
class Script:
    """The plan in force. It outlives a restart of the node."""

    setting: Setting
    stages: list[Stage] = field(default_factory=list)
    withheld: tuple[str, ...] = ()
    """The PDDL problem's items that the plan does not provide for."""
    cause: str = ""
    """Why the last search found no plan."""
    abandoned: set[str] = field(default_factory=set)
    """The items whose requests have ended unserved."""
    asked: set[tuple[str, str]] = field(default_factory=set)
    """The open requests' items and destinations."""

    @property
    def pending(self) -> list[Stage]:
        return [each for each in self.stages if each.done_at is None]

    @property
    def committed(self) -> list[Stage]:
        return [each for each in self.stages if each.is_released or each.done_at is not None]

    def adopt(self, answer: Answer) -> None:
        """Its history is what has been committed to."""
        committed, deliveries = self.committed, answer.deliveries or ()
        self.stages = [replace(each, delivery=deliveries[n]) for n, each in enumerate(committed)]
        self.stages += map(Stage, deliveries[len(committed) :])
        self.withheld, self.cause = answer.withheld, answer.cause

    def note_endings(self, goals: Sequence[Goal], places: Mapping[str, str], time: float) -> None:
        """A request that is no longer among the goals was served, if its item has arrived."""
        before, self.asked = self.asked, {(each.item, each.to) for each in goals}
        ended = before - self.asked
        self.abandoned |= {e for e, to in ended if places[e] != to or e in self.withheld}
        self.abandoned -= {each.item for each in goals}
        for stage in self.stages:
            if stage.tasks and not {*stage.tasks} & {*map(task_of, goals)}:
                has_arrived = all(places[each.item] == each.to for each in stage.delivery.parts)
                stage.tasks, stage.done_at = (), time if has_arrived else None


SCRIPT, SCRIPT_FILE = TypeAdapter(Script), "script.json"
