"""The facts that a policy is given: the beliefs, with the goals that the robot has now."""

from collections.abc import Callable, Collection

from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.site import Briefing

_GOALS = ("goal_object_at", "goal_object_with")


def agenda(
    beliefs: Beliefs, briefing: Briefing, dropped: Collection[str],
    can_leave: Callable[[str, str], bool],
) -> frozenset[Ground]:  # fmt: skip
    """The items and callers that were `dropped` are left out, but an item in the hand must still
    go somewhere.
    """

    def goal(item: str, place: str) -> Ground:
        return Ground(_GOALS[place not in briefing.tables], (item, place))

    facts = {
        fact
        for fact in beliefs.facts
        if not (fact.name.startswith(("goal_", "need_")) and fact.objects[0] in dropped)
    }
    goals = [fact for fact in facts if fact.name in _GOALS]
    places = [*_tables_by_distance(beliefs, briefing), *beliefs.people()]
    for fact in goals:
        item, place = fact.objects
        is_thought_there = beliefs.hold(fact.name.removeprefix("goal_"), item, place)
        if is_thought_there and not beliefs.hold("goal_attempted", item):
            # The domain knows no doubt. To fetch the item for another place is to go and look.
            others = [goal(item, each) for each in places if each != place]
            facts ^= {fact, *(others or [Ground(_GOALS[0], (item, briefing.robot))])[:1]}
    held = {fact.objects[1] for fact in facts if fact.name == "holding"}
    for item in held - {fact.objects[0] for fact in goals}:
        facts.update([goal(item, each) for each in places if can_leave(item, each)][:1])
    return frozenset(facts)


def relevant(facts: Collection[Ground]) -> set[str]:
    """The objects that the open goals concern, and the places of their items (Ng §5.7.2, 2c)."""
    done = {objects[0] for name, objects in facts if name == "goal_attempted"}
    goals = (e.objects for e in facts if e.name in (*_GOALS, "need_assistance"))
    named = {name for objects in goals if objects[0] not in done for name in objects}
    places = (e.objects for e in facts if e.name in ("object_at", "object_with"))
    return named | {place for item, place in places if item in named}


def _tables_by_distance(beliefs: Beliefs, briefing: Briefing) -> list[str]:
    return sorted(briefing.tables, key=lambda e: briefing.tables[e].stand.distance(beliefs.pose))
