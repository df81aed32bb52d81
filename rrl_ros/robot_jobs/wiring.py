"""Checks that a job file gives each fact one source and each action one server."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from rrl_ros.documents import Document
from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.rddl.problem import Problem
from rrl_ros.rddl.syntax import Ground, Kind
from rrl_ros.robot_jobs.fields import Slot, convert, fill, find_type, slot_at
from rrl_ros.robot_jobs.job import Feed
from rrl_ros.robot_jobs.orders import Effect, Order, substitute
from rrl_ros.robot_jobs.patterns import Pattern, read_pattern
from rrl_ros.robot_jobs.schema import Action, JobFile, Source
from rrl_ros.robot_jobs.sources import reader_for

_ROS_NAME = re.compile(r"/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*")


@contextmanager
def blaming(document: Document, *keys: str | int) -> Iterator[None]:
    """Whatever is refused within is the fault of this line."""
    try:
        yield
    except InputError as error:
        if error.at and error.at.file == document.path:
            raise
        raise InputError(error.cause, document.at(*keys)) from None


def _ros_name(name: str) -> str:
    if not _ROS_NAME.fullmatch(name) or len(name) > 200:
        raise InputError(f"'{name}' is no ROS name: use letters, digits, _ and /")
    return name


class Wiring:
    def __init__(self, document: Document, spec: JobFile, problem: Problem) -> None:
        self._document, self._spec, self._problem = document, spec, problem
        self._mapped_by: dict[Ground, str] = {}
        self._remembered: set[Ground] = set()
        self.feeds: dict[str, Feed] = {}
        self.opposites: list[tuple[Pattern, Pattern]] = []
        for name, topic in spec.topics.items():
            with blaming(document, "topics", name):
                _ros_name(name)
            with blaming(document, "topics", name, "type"):
                self.feeds[name] = Feed(find_type(topic.type), [])
        for text, source in spec.facts.items():
            with blaming(document, "facts", text):
                self._add_source(text, source)
        self.orders = [self._order(text, action) for text, action in spec.actions.items()]
        self._check_complete(Kind.ACTION, "actions", "no server does {}")
        self._check_complete(
            Kind.STATE, "facts", "no topic gives {}, and no action adds or deletes it"
        )

    def _claim(self, text: str, kind: Kind) -> Pattern:
        pattern = read_pattern(text, self._problem, kind)
        for each in pattern.groundings():
            if self._mapped_by.setdefault(each, text) != text:
                raise InputError(f"{each} is already covered by '{self._mapped_by[each]}'")
        return pattern

    def _add_source(self, text: str, source: Source) -> None:
        pattern = self._claim(text, Kind.STATE)
        if source.unless is not None:
            other = read_pattern(source.unless, self._problem, Kind.STATE)
            self.opposites.append((pattern, other))
            if {one.name for one, _ in self.opposites} & {two.name for _, two in self.opposites}:
                raise InputError("'unless' cannot name a fact that has an 'unless' itself")
        elif (feed := self.feeds.get(source.topic or "")) is None:
            hint = did_you_mean(source.topic or "", self.feeds)
            raise InputError(f"'{source.topic}' is not under 'topics'{hint}")
        else:
            with blaming(self._document, "facts", text, "field"):
                slot_at(feed.type, source.field)
            reader = reader_for(pattern, source, feed.type, self._spec.lookups)
            feed.readers.append((frozenset(pattern.groundings()), reader))

    def _order(self, text: str, action: Action) -> Order:
        def at(*keys: str | int) -> AbstractContextManager[None]:
            return blaming(self._document, "actions", text, *keys)

        with at():
            pattern = self._claim(text, Kind.ACTION)
        with at("server"):
            server = _ros_name(action.server)
        with at("type"):
            kind = find_type(action.type, "action")
            others = self._spec.actions.values()
            first = next(each for each in others if each.server == server)
            if find_type(first.type, "action") is not kind:
                raise InputError(f"above, the server '{server}' has the type {first.type}")
        lookups = self._spec.lookups
        for key, value in action.goal.items():
            with at("goal", key):
                for each in pattern.groundings():
                    fill(kind.Goal(), {key: substitute(value, pattern.match(each) or {}, lookups)})
        expected = {}
        for path, wanted in action.expect.items():
            with at("expect", path):
                expected[path] = convert([*wanted], Slot(slot_at(kind.Result, path).type, True))
        for variable, path in action.result.items():
            with at("result", variable):
                if not variable.startswith("?") or variable in pattern.variables:
                    raise InputError(f"expected a new variable such as ?found, not '{variable}'")
                if (slot := slot_at(kind.Result, path)).type != "string":
                    raise InputError(f"expected a field of names, not {slot}")
        effects: dict[str, list[Effect]] = {"adds": [], "deletes": []}
        for key, listed in effects.items():
            for number, line in enumerate(getattr(action, key)):
                with at(key, number):
                    listed.append(effect := self._effect(line))
                    unbound = effect.fact.variables.keys() - {*pattern.variables, *action.result}
                    if key == "adds" and unbound:
                        raise InputError(
                            f"{min(unbound)} is neither an argument nor under 'result'"
                        )
        return Order(
            pattern, server, kind, action.timeout, action.goal, lookups, expected, action.result,
            effects["adds"], effects["deletes"],
        )  # fmt: skip

    def _effect(self, line: str) -> Effect:
        fact, *condition = (
            read_pattern(each, self._problem, Kind.STATE) for each in line.split(" if ", 1)
        )
        for each in fact.groundings():
            if each in self._mapped_by:
                raise InputError(f"{each} comes from 'facts', so no action may add or delete it")
            self._remembered.add(each)
        return Effect(fact, condition[0] if condition else None)

    def _check_complete(self, kind: Kind, section: str, complaint: str) -> None:
        for fluent in self._problem.domain.of_kind(kind):
            for objects in self._problem.groundings(fluent):
                each = Ground(fluent.name, objects)
                if each not in self._mapped_by and each not in self._remembered:
                    raise InputError(complaint.format(each), self._document.at(section))
