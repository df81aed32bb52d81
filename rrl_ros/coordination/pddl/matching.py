"""Pairs a plan's deliveries with the requests that they serve."""

from collections.abc import Collection, Sequence

from rrl_ros.coordination.market import Lot
from rrl_ros.coordination.pddl.plans import Answer, Delivery, Setting
from rrl_ros.errors import InputError, Location


def match(
    deliveries: Sequence[Delivery], lots: Sequence[Lot], done: Collection[int] = ()
) -> dict[Lot, int]:
    """Each lot has the first delivery that is left for any of its goals, if there is one."""
    left = [
        (number, (part.item, part.to))
        for number, delivery in enumerate(deliveries)
        for part in delivery.parts
        if number not in done
    ]
    found = {}
    for lot in lots:
        wanted = {(goal.item, goal.to) for goal in lot}
        if numbers := [number for number, part in left if part in wanted]:
            found[lot] = numbers[0]
            left = [each for each in left if each[0] != numbers[0] or each[1] not in wanted]
    return found


def mismatch(delivery: Delivery, lot: Lot) -> str:
    """Robots wait for each other only if the request says so."""
    if {(each.item, each.to) for each in delivery.parts} == {(each.item, each.to) for each in lot}:
        return ""
    asked = " and ".join(each.item for each in lot) + (" together" if len(lot) > 1 else " alone")
    return f"one action of the plan brings {delivery}, but {lot[0].id} asks for {asked}"


def require_requests(answer: Answer, lots: Sequence[Lot], setting: Setting) -> None:
    """A robot delivers only what is asked for, so the rest of the plan would wait for ever."""
    deliveries = answer.deliveries or ()
    numbers = match(deliveries, lots)
    causes = [mismatch(deliveries[number], lot) for lot, number in numbers.items()] + [
        f"the plan brings {delivery}, and the scenario has no request for that"
        for number, delivery in enumerate(deliveries)
        if number not in numbers.values()
    ]
    for cause in filter(None, causes):
        raise InputError(cause, Location(setting.mapping))
