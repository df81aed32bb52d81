"""From a topic's messages to facts."""

from collections.abc import Callable, Mapping, Set
from math import dist
from typing import Any

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot_jobs.fields import POSE, Slot, convert, planar, slot_at, values_at
from rrl_ros.robot_jobs.patterns import Pattern
from rrl_ros.robot_jobs.schema import Source

Lookups = Mapping[str, Mapping[str, Any]]
Reader = Callable[[Any, Set[Ground]], set[Ground]]
"""Those facts of one pattern that hold, given a message and the facts so far."""

_LEAVING = 1.2
"""The robot stays at a place until it is this many times `within` away."""
_WAYS_TO_A_POINT = {
    "geometry_msgs/Point": "",
    "geometry_msgs/PointStamped": "point",
    POSE: "position",
    "geometry_msgs/PoseStamped": "pose.position",
    "geometry_msgs/PoseWithCovariance": "pose.position",
    "geometry_msgs/PoseWithCovarianceStamped": "pose.pose.position",
    "nav_msgs/Odometry": "pose.pose.position",
}


def find_lookup(name: str, lookups: Lookups) -> Mapping[str, Any]:
    if name not in lookups:
        raise InputError(f"'{name}' is not under 'lookups'{did_you_mean(name, lookups)}")
    return lookups[name]


def reader_for(pattern: Pattern, source: Source, message: Any, lookups: Lookups) -> Reader:
    """Refuses a field that cannot give this fact."""
    slot = slot_at(message, source.field)
    if source.nearest is not None:
        return _nearest(pattern, source, slot, find_lookup(source.nearest, lookups))
    if slot == Slot("rrl_msgs/Fact", is_list=True):
        return _listed(pattern, source)
    if source.predicate is not None:
        raise InputError(f"'predicate' needs a field that is a list of rrl_msgs/Fact, not {slot}")
    if "/" in slot.type:
        raise InputError(f"name a 'field' within {slot.type}")
    is_tested = (source.equals, source.above, source.below) != (None, None, None)
    if slot.type == "string" and not is_tested and pattern.variables:
        variable = _only_variable(pattern, "a field of names")
        return lambda heard, _: {*pattern.groundings({variable: values_at(heard, source.field)})}
    test, facts = _test(source, slot), {*pattern.groundings()}
    if len(facts) > 1:
        raise InputError(
            f"this field is true or false, so name an object for {min(pattern.variables)}"
        )

    def read(heard: Any, before: Set[Ground]) -> set[Ground]:
        values = values_at(heard, source.field)
        return facts if any(test(each, facts <= before) for each in values) else set()

    return read


def _only_variable(pattern: Pattern, what: str) -> str:
    """A variable that has a single object to stand for is as good as that object."""
    open_ = [name for name, objects in pattern.variables.items() if len(objects) > 1]
    if len(candidates := open_ or [*pattern.variables][-1:]) != 1:
        raise InputError(f"{what} fills in one variable, and this fact has {len(candidates)}")
    return candidates[0]


def _test(source: Source, slot: Slot) -> Callable[[Any, bool], bool]:
    """Of a value, and of whether the fact held before."""
    if source.equals is not None:
        wanted = convert([*source.equals], Slot(slot.type, is_list=True))
        return lambda value, _: value in wanted
    sign, start = (1, source.above) if source.below is None else (-1, source.below)
    if start is None:
        if slot.type != "boolean":
            raise InputError(f"this field is {slot}, so it needs 'equals', 'above' or 'below'")
        return lambda value, _: bool(value)
    if not slot.is_number:
        raise InputError(f"only a number can be above or below, and this field is {slot}")
    end = start if source.until is None else source.until

    def test(value: float, held: bool) -> bool:
        if value != value:  # ROS's way to say that it was not measured
            return held
        return bool(sign * value > sign * (end if held else start))

    return test


def _listed(pattern: Pattern, source: Source) -> Reader:
    def read(heard: Any, _: Set[Ground]) -> set[Ground]:
        told = (
            Ground(pattern.name, tuple(each.objects))
            for each in values_at(heard, source.field)
            if each.predicate == (source.predicate or pattern.name)
        )
        return {each for each in told if pattern.match(each) is not None}

    return read


def _nearest(pattern: Pattern, source: Source, slot: Slot, lookup: Mapping[str, Any]) -> Reader:
    if slot.is_list or slot.type not in _WAYS_TO_A_POINT:
        raise InputError(f"'nearest' needs a field that is a pose or a point, not {slot}")
    path = ".".join(filter(None, (source.field, _WAYS_TO_A_POINT[slot.type])))
    variable, within = _only_variable(pattern, "'nearest'"), source.within or 0.0
    places = {}
    for name in pattern.variables[variable]:
        if name not in lookup:
            raise InputError(f"the lookup '{source.nearest}' lacks '{name}'")
        places[next(pattern.groundings({variable: [name]}))] = planar(lookup[name])[:2]

    def read(heard: Any, before: Set[Ground]) -> set[Ground]:
        distances = {
            fact: dist((point.x, point.y), place) / (_LEAVING if fact in before else 1)
            for point in values_at(heard, path)
            for fact, place in places.items()
        }
        near = [fact for fact, distance in distances.items() if distance <= within]
        return {*sorted(near, key=distances.__getitem__)[:1]}

    return read
