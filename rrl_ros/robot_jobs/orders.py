"""From an action to a goal for its server, and from the result back to facts."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot_jobs.fields import fill, values_at
from rrl_ros.robot_jobs.patterns import Binding, Pattern, split
from rrl_ros.robot_jobs.sources import Lookups, find_lookup

_EXPLANATIONS = ("error_msg", "error_string", "message")
"""What ROS's packages call the field of a result that says what went wrong."""


class Effect(NamedTuple):
    fact: Pattern
    condition: Pattern | None


@dataclass(frozen=True)
class Order:
    pattern: Pattern
    server: str
    type: Any
    timeout: float
    template: dict[str, Any]
    lookups: Lookups
    expected: dict[str, list[Any]]
    outputs: dict[str, str]
    """The field of the result that gives each further variable its objects."""
    adds: list[Effect]
    deletes: list[Effect]

    def goal(self, action: Ground) -> Any:
        binding = self.pattern.match(action) or {}
        return fill(self.type.Goal(), substitute(self.template, binding, self.lookups))

    def fault_in(self, result: Any) -> str:
        """Why a result that the server calls a success is none, if it is none."""
        for path, wanted in self.expected.items():
            if not any(each in wanted for each in values_at(result, path)):
                found = ", ".join(map(str, values_at(result, path)))
                return explanation(result) or f"its {path} was {found or 'empty'}"
        return ""

    def after(self, action: Ground, result: Any, before: Set[Ground]) -> tuple[set[Ground], ...]:
        """The facts that a success deletes, and those that it adds."""
        choices = {name: [each] for name, each in (self.pattern.match(action) or {}).items()}
        choices |= {name: values_at(result, path) for name, path in self.outputs.items()}
        return tuple(
            {
                each
                for fact, condition in effects
                if condition is None or not before.isdisjoint(condition.groundings(choices))
                for each in fact.groundings(choices)
            }
            for effects in (self.deletes, self.adds)
        )


def explanation(result: Any) -> str:
    return next((str(text) for name in _EXPLANATIONS if (text := getattr(result, name, ""))), "")


def substitute(value: Any, binding: Binding, lookups: Lookups) -> Any:
    """`?x` becomes its object, and `lookup(?x)` that object's entry. Other text stays as it is."""
    if isinstance(value, dict):
        return {key: substitute(each, binding, lookups) for key, each in value.items()}
    if isinstance(value, list):
        return [substitute(each, binding, lookups) for each in value]
    if not isinstance(value, str):
        return value
    if value.startswith("?") and split(value[1:]):
        if value not in binding:
            raise InputError(
                f"'{value}' is not an argument of this action{did_you_mean(value, binding)}"
            )
        return binding[value]
    call = split(value)
    if call and len(call.objects) == 1 and (call.objects[0][0] == "?" or call.name in lookups):
        lookup, name = find_lookup(call.name, lookups), substitute(call.objects[0], binding, {})
        if name not in lookup:
            raise InputError(f"the lookup '{call.name}' lacks '{name}'")
        return lookup[name]
    return value
