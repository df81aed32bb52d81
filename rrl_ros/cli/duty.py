"""The commands for a robot that is on duty."""

import json
import subprocess
import sys
from typing import Annotated, Any

import typer

from rrl_ros.cli.common import AsJson
from rrl_ros.errors import InputError

Robot = Annotated[str | None, typer.Option(help="Its namespace, if there are several.")]
RosDomain = Annotated[
    int | None, typer.Option(min=0, max=232, help="Its ROS_DOMAIN_ID, if several runs are live.")
]
_ENDINGS_SHOWN = 5


def request(
    item: Annotated[str, typer.Argument(help="What to bring. With --cancel, an item or an id.")],
    to: Annotated[str | None, typer.Argument(help="A person or a table.")] = None,
    within: Annotated[float | None, typer.Option(metavar="SECONDS", help="A deadline.")] = None,
    name: Annotated[str, typer.Option("--id", help="By default it is given one.")] = "",
    wait: Annotated[bool, typer.Option("--wait", help="Stay until it has ended.")] = False,
    cancel: Annotated[bool, typer.Option("--cancel", help="Take a request back.")] = False,
    robot: Robot = None,
    domain: RosDomain = None,
    as_json: AsJson = False,
) -> None:
    """Ask a robot that is on duty to bring an item, or cancel a request."""
    if cancel:
        if to or within or name or wait:
            raise InputError("--cancel takes an item or an id, and nothing else")
        answer = _ask(robot, domain, "cancel", name=item)
        lines = [f"Cancelled {_request(each)}" for each in answer["cancelled"]]
    elif not to:
        raise InputError(f"say where to bring it: rrl request '{item}' PERSON_OR_TABLE")
    elif within is not None and not within > 0:
        raise InputError(f"--within must be more than 0 seconds, not {within:g}")
    else:
        answer = _ask(
            robot, domain, "request", item=item, to=to, within=within, name=name, wait=wait
        )
        lines = [_ending(answer) if "fate" in answer else f"Entered {_request(answer)}"]
    print(json.dumps(answer) if as_json else "\n".join(lines))
    raise typer.Exit(int(answer.get("fate", "served") != "served" or bool(answer.get("reason"))))


def status(robot: Robot = None, domain: RosDomain = None, as_json: AsJson = False) -> None:
    """Show what a robot on duty does and why, its goals, and the facts that it believes."""
    now = _ask(robot, domain, "status")
    if as_json:
        print(json.dumps(now))
        return
    sections = {
        "action": [f"{now['action']}, for {max(now['time'] - now['since'], 0):.0f} s"],
        "reason": [now["reason"]],
        "goals": [*map(_goal, now["goals"])],
        "ended": [*map(_ending, now["ended"][-_ENDINGS_SHOWN:])],
        "facts": now["facts"],
    }
    for title, lines in sections.items():
        print(f"{title:8}" + "\n        ".join(lines or ["none"]))


def _request(each: dict[str, Any]) -> str:
    return (
        f"{each['id']}: {each['item']} to {each['to']}"
        if each["id"]
        else f"the call of {each['item']}"
    )


def _goal(each: dict[str, Any]) -> str:
    left = each["seconds_left"]
    return _request(each) + ("" if left is None else f", {left:.0f} s left")


def _ending(each: dict[str, Any]) -> str:
    reason = each["reason"] if each["reason"] != each["fate"] else ""
    return f"{_request(each)}: {each['fate'].replace('_', ' ')}" + (reason and f" ({reason})")


def _ask(robot: str | None, domain: int | None, do: str, **details: Any) -> dict[str, Any]:
    from unicodedata import normalize

    from rrl_ros.installation.interfaces import provide_interfaces
    from rrl_ros.robot_runs.isolation import environment_of_run

    provide_interfaces()
    question = {"robot": robot and robot.strip("/"), "do": do, **details}
    command = [sys.executable, "-P", "-m", "rrl_ros.nodes.operator"]
    command.append(normalize("NFC", json.dumps(question, ensure_ascii=False)))
    done = subprocess.run(command, env=environment_of_run(domain), capture_output=True, text=True)
    if done.returncode:
        print(done.stderr.strip().rpartition("\n")[2], file=sys.stderr)
        raise typer.Exit(3)
    answer: dict[str, Any] = json.loads(done.stdout.strip().rpartition("\n")[2])
    if "error" in answer:
        raise InputError(answer["error"])
    return answer
