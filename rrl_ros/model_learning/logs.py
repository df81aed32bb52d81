"""Steps as JSON Lines, with pyRDDLGym's names for state variables and actions."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field, StrictBool, ValidationError

from rrl_ros.documents import Strict
from rrl_ros.errors import InputError, Location, did_you_mean
from rrl_ros.files import MEGABYTE, read_text
from rrl_ros.kernels import Floats
from rrl_ros.model_learning.history import History, Step
from rrl_ros.rddl.engine import NOOP
from rrl_ros.rddl.names import Names

FILE_LIMIT = 256 * MEGABYTE


def _as_dictionary(facts: Any) -> Any:
    """From a list of those that are true, or from the only one."""
    facts = [facts] if isinstance(facts, str) else facts
    return dict.fromkeys(map(str, facts), True) if isinstance(facts, list) else facts


Facts = Annotated[dict[str, Any], BeforeValidator(_as_dictionary)]


class Entry(Strict):
    instance: str | int | None = None
    state: Facts
    action: Facts
    reward: Annotated[float, Field(ge=-1e15, le=1e15)] | None = None
    next_state: Facts | None = None
    legal: list[Facts] | None = None
    refused: StrictBool = False
    terminal: StrictBool = False


def read_log(path: Path, histories: Mapping[str, History]) -> None:
    """Adds each step to the history that it names."""
    lines, rewarded = read_text(path, FILE_LIMIT).split("\n"), set[bool]()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            entry = Entry.model_validate_json(line)
            rewarded |= set() if entry.refused else {"reward" in entry.model_fields_set}
            if len(rewarded) > 1:
                raise InputError(
                    "only some lines have a 'reward': write 0, or null if it is unknown"
                )
            history = _history_of(entry, histories)
            history.steps.append(_step_of(entry, history.names))
        except ValidationError as error:
            raise InputError(_cause(error), Location(path, number, line)) from None
        except InputError as error:
            raise InputError(error.cause, Location(path, number)) from None
    if not any(map(str.strip, lines)):
        raise InputError("the log is empty", Location(path))


def _cause(error: ValidationError) -> str:
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    if not first["loc"]:
        return f"expected one transition on each line, as a JSON object ({first['msg']})"
    key = str(first["loc"][0])
    if first["type"] == "extra_forbidden":
        return f"unknown key '{key}'{did_you_mean(key, Entry.model_fields)}"
    return f"'{key}' is missing" if first["type"] == "missing" else f"{key}: {first['msg']}"


def _history_of(entry: Entry, histories: Mapping[str, History]) -> History:
    if entry.instance is None and len(histories) == 1:
        return next(iter(histories.values()))
    if str(entry.instance) not in histories:
        raise InputError(
            f"'instance' must be one of {', '.join(histories)}; name the file of any other too"
        )
    return histories[str(entry.instance)]


def _step_of(entry: Entry, names: Names) -> Step:
    actions, most = names.read_action(entry.action), names.problem.instance.concurrency
    legal = [NOOP, *(each for own in entry.legal or () for each in names.read_action(own))]
    if entry.next_state is None and not entry.refused:
        raise InputError("'next_state' is missing")
    if most and len(actions) > most and not entry.refused:
        raise InputError(f"this has {len(actions)} actions, and max-nondef-actions is {most}")
    if entry.legal is not None and len(actions) == 1 and not (entry.refused or actions[0] in legal):
        raise InputError("the action must be among those in 'legal', unless it was 'refused'")
    return Step(
        names.read(entry.state, strict=True),
        np.array(actions, np.int32),
        math.nan if entry.reward is None else entry.reward,
        names.read(entry.state if entry.next_state is None else entry.next_state, strict=True),
        None if entry.legal is None else np.array(legal, np.int32),
        entry.refused,
        entry.terminal,
    )


def log_lines(history: History, instance: str | None = None) -> Iterator[str]:
    names = history.names

    def facts(state: Floats) -> dict[str, Any]:
        return names.describe(state, defaults=False)

    for step in history.steps:
        legal = [names.describe_action([e]) for e in (() if step.legal is None else step.legal)]
        entry = Entry(
            instance=instance,
            state=facts(step.state),
            action=names.describe_action(step.actions),
            reward=None if math.isnan(step.reward) else step.reward,
            next_state=facts(step.next_state),
            legal=None if step.legal is None else [each for each in legal if each],
            refused=step.refused,
            terminal=step.terminal,
        )
        yield json.dumps(entry.model_dump(exclude_defaults=True)) + "\n"
