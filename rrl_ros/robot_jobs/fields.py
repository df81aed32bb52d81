"""Any ROS message, by the name of its type and the paths of its fields."""

import re
from collections.abc import Sequence
from importlib import import_module
from math import cos, sin
from typing import Any, NamedTuple

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from rrl_ros.errors import InputError, did_you_mean

POSE, POSE_STAMPED = "geometry_msgs/Pose", "geometry_msgs/PoseStamped"
_LIST = re.compile(r"sequence<(?P<a>.+?)(, \d+)?>|(?P<b>.+)\[(?P<length>\d+)\]")
_WHOLE = re.compile(r"(u?)int(\d+)")
_WHOLE_NUMBER = TypeAdapter(int)
_READERS: dict[str, TypeAdapter[Any]] = {
    "boolean": TypeAdapter(bool),
    "string": TypeAdapter(str),
    "float": TypeAdapter(FiniteFloat),
    "double": TypeAdapter(FiniteFloat),
}


def find_type(name: str, kind: str = "msg") -> Any:
    """`kind` is msg or action. The name may leave it out, as in std_msgs/Bool."""
    if not (found := re.fullmatch(rf"([a-z]\w*)/(?:{kind}/)?([A-Z]\w*)", name)):
        raise InputError(f"expected a type such as package/{kind}/Name, not '{name}'")
    try:
        module = import_module(f"{found[1]}.{kind}")
    except ImportError:
        cause = f"no package '{found[1]}' with a folder {kind} is installed; source its workspace"
        raise InputError(cause) from None
    if not hasattr(module, found[2]):
        raise InputError(
            f"{found[1]} has no {kind} '{found[2]}'{did_you_mean(found[2], dir(module))}"
        )
    return getattr(module, found[2])


class Slot(NamedTuple):
    """What a field holds."""

    type: str
    is_list: bool = False
    length: int | None = None

    @property
    def is_number(self) -> bool:
        return self.type in ("float", "double") or bool(_WHOLE.fullmatch(self.type))

    def __str__(self) -> str:
        return f"a list of {self.type}" if self.is_list else self.type


def _slots(message: Any) -> dict[str, Slot]:
    slots = {}
    for name, text in message.get_fields_and_field_types().items():
        listed = _LIST.fullmatch(text)
        member = (listed["a"] or listed["b"]) if listed else text
        length = int(listed["length"]) if listed and listed["length"] else None
        slots[name] = Slot(member.partition("<")[0], bool(listed), length)
    return slots


def slot_at(message: Any, path: str) -> Slot:
    """A path may go through a list: a number takes one member, and a name that field of each."""
    slot, is_many = Slot(f"{message.__module__.partition('.')[0]}/{message.__name__}"), False
    for step in path.split(".") if path else ():
        if slot.is_list and step.isdecimal():
            slot = Slot(slot.type)
            continue
        slots = _slots(message) if "/" in slot.type else {}
        if step not in slots:
            hint = did_you_mean(step, slots) or f"; it has {', '.join(slots) or 'none'}"
            raise InputError(f"{slot.type} has no field '{step}'{hint}")
        is_many, slot = is_many or slot.is_list, slots[step]
        message = find_type(slot.type) if "/" in slot.type else None
    return slot._replace(is_list=is_many or slot.is_list)


def values_at(message: Any, path: str) -> list[Any]:
    """All that lies at the end of a path that `slot_at` has accepted."""
    values = [message]
    for step in path.split(".") if path else ():
        if step.isdecimal():
            values = [each[int(step)] for each in values if int(step) < len(each)]
        else:
            values = [getattr(member, step) for member in _members(values)]
    return _members(values)


def _members(values: list[Any]) -> list[Any]:
    def is_list(value: Any) -> bool:
        return hasattr(value, "__len__") and not isinstance(value, str)

    return [member for each in values for member in (each if is_list(each) else [each])]


def convert(value: Any, slot: Slot) -> Any:
    """From the text, lists and keys of a YAML file to what the field takes."""
    if slot.is_list:
        members = value if isinstance(value, list) else [value]
        if slot.length not in (None, len(members)):
            raise InputError(f"expected {slot.length} values, not {len(members)}")
        return [convert(each, Slot(slot.type)) for each in members]
    if slot.type in (POSE, POSE_STAMPED) and isinstance(value, list):
        x, y, yaw = planar(value)
        pose = {"position": {"x": x, "y": y}, "orientation": {"z": sin(yaw / 2), "w": cos(yaw / 2)}}
        value = pose if slot.type == POSE else {"header.frame_id": "map", "pose": pose}
    if "/" in slot.type:
        return fill(find_type(slot.type)(), value)
    whole = _WHOLE.fullmatch(slot.type)
    try:
        converted = (_WHOLE_NUMBER if whole else _READERS[slot.type]).validate_python(value)
    except (KeyError, ValidationError):
        raise InputError(f"expected {slot.type}, not '{value}'") from None
    if whole:
        size = 2 ** int(whole[2])
        if not 0 <= converted + (0 if whole[1] else size // 2) < size:
            raise InputError(f"{converted} does not fit in {slot.type}")
    return converted


def fill(message: Any, values: Any) -> Any:
    """Set the fields that `values` names, each by its name or by a dotted path."""
    if not isinstance(values, dict):
        raise InputError(f"expected the fields of {type(message).__name__}, not '{values}'")
    for path, value in values.items():
        name, _, rest = path.partition(".")
        slot = slot_at(type(message), name or ".")
        if rest and (slot.is_list or "/" not in slot.type):
            raise InputError(f"'{name}' is {slot}: give all of it at once")
        if rest:
            fill(getattr(message, name), {rest: value})
        else:
            setattr(message, name, convert(value, slot))
    return message


def planar(value: Any) -> Sequence[float]:
    if not isinstance(value, list) or len(value) not in (2, 3):
        raise InputError(f"expected [x, y] or [x, y, yaw], not '{value}'")
    return [*convert(value, Slot("double", is_list=True)), 0.0][:3]
