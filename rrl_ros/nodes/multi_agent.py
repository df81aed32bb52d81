"""The multi-agent module's node. To its desk, the whole fleet looks like one robot."""

import json
import math
from argparse import Namespace
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from pydantic import TypeAdapter
from rclpy.node import Node
from rrl_msgs import msg

from rrl_ros.coordination.briefer import Briefer
from rrl_ros.coordination.commons import Commons
from rrl_ros.coordination.dispatcher import Dispatcher
from rrl_ros.coordination.methods import while_working
from rrl_ros.coordination.pddl.script import SCRIPT, SCRIPT_FILE
from rrl_ros.coordination.pddl.steward import Steward
from rrl_ros.files import write_atomically
from rrl_ros.nodes import fleet_messages, messages
from rrl_ros.nodes.shell import ASSIGNMENT, ORDERS, STATE, TENDER, run_node
from rrl_ros.reports.journal import Chose, note
from rrl_ros.reports.recorders import grounds_for_award
from rrl_ros.robot.site import load_site
from rrl_ros.robot_runs.processes import namespaces_for

_COMMONS = TypeAdapter(Commons)
_HEARTBEAT = 0.95
_PATIENCE = 60.0


class MultiAgent:
    def __init__(
        self, node: Node, dispatcher: Dispatcher, briefer: Briefer,
        records: Mapping[Path, Callable[[], bytes]],
    ) -> None:  # fmt: skip
        """`records` are the files from which it recovers, each with what belongs in it now."""
        self._dispatcher, self._briefer, self._records = dispatcher, briefer, records
        self._has_orders, self._saved = False, dict[Path, bytes]()
        self._sent: dict[str, tuple[float, Any]] = {}
        self._said: dict[object, str] = {}
        self._tenders = node.create_publisher(msg.Tender, TENDER, STATE)
        self._beliefs = node.create_publisher(msg.Beliefs, "beliefs", STATE)
        self._given_up = node.create_publisher(msg.GivenUp, "given_up", STATE)
        self._decisions = node.create_publisher(msg.Decision, "decision", STATE)
        self._assignments = {}
        node.create_subscription(msg.Requests, ORDERS, self._on_orders, STATE)
        for robot, own in namespaces_for([*dispatcher.queues]).items():
            self._assignments[robot] = node.create_publisher(
                msg.Assignment, f"/{own}/{ASSIGNMENT}", STATE
            )
            for kind, topic, hear in (
                (msg.Beliefs, "beliefs", self._on_beliefs),
                (msg.GivenUp, "given_up", self._on_given_up),
                (msg.Bid, "bid", self._on_bid),
            ):
                node.create_subscription(kind, f"/{own}/{topic}", partial(hear, robot), STATE)

    def _on_orders(self, message: msg.Requests) -> None:
        self._dispatcher.hear(messages.from_requests(message))
        self._has_orders = True
        self._step()

    def _on_beliefs(self, robot: str, message: msg.Beliefs) -> None:
        self._dispatcher.believe(robot, messages.from_beliefs(message))
        self._step()

    def _on_given_up(self, robot: str, message: msg.GivenUp) -> None:
        self._dispatcher.note_given_up(robot, messages.from_given_up(message))

    def _on_bid(self, robot: str, message: msg.Bid) -> None:
        self._dispatcher.take_bid(robot, fleet_messages.from_bid(message))
        self._step()

    def _step(self) -> None:
        dispatcher = self._dispatcher
        if self._has_orders and (tender := dispatcher.step()):
            self._tenders.publish(fleet_messages.to_tender(tender))
        if not dispatcher.has_cleared:
            return
        for file, record in self._records.items():
            if (content := record()) != self._saved.get(file):
                write_atomically(file, content)
                self._saved[file] = content
        for robot, publisher in self._assignments.items():
            if self._is_news(f"/{robot}", (told := self._briefer.assignment(robot))[1:]):
                publisher.publish(fleet_messages.to_assignment(told))
        if self._is_news("beliefs", (beliefs := self._briefer.beliefs())[1:]):
            self._beliefs.publish(messages.to_beliefs(beliefs))
        if self._is_news("given_up", given_up := dispatcher.given_up):
            self._given_up.publish(messages.to_given_up(given_up))
        self._narrate()

    def _is_news(self, topic: str, content: object) -> bool:
        sent_at, sent = self._sent.get(topic, (-math.inf, None))
        if is_news := content != sent or self._dispatcher.time > sent_at + _HEARTBEAT:
            self._sent[topic] = self._dispatcher.time, content
        return is_news

    def _narrate(self) -> None:
        """A line for each goal whose robot changes, or that nobody takes."""
        dispatcher, lines = self._dispatcher, dict[object, str]()
        for task, reason in dispatcher.reasons.items():
            refusal = f"nobody takes {_subject(task)}"
            lines[task] = f"{refusal}: {reason}"
            if task not in self._said:
                note(Chose(dispatcher.time, None, "allocate", refusal, reason))
        for robot, queue in dispatcher.queues.items():
            lines |= {(task, robot): f"{robot} takes {_subject(task)}" for task in queue[:1]}
        for key in [each for each in lines if each not in self._said]:
            _say(dispatcher, lines[key])
        for robot, queue in dispatcher.queues.items():
            if queue and (key := (queue[0], robot)) not in self._said:
                grounds = grounds_for_award(queue, *dispatcher.last_round)
                note(Chose(dispatcher.time, None, "allocate", lines[key], grounds))
        if lines != self._said or self._is_news("decision", None):
            reason = "; ".join(lines.values()) or "there is nothing to do"
            stamp = messages.to_stamp(dispatcher.time)
            self._decisions.publish(msg.Decision(stamp=stamp, action="allocate", reason=reason))
        self._said = lines


def _say(dispatcher: Dispatcher, line: str) -> None:
    print(f"{dispatcher.time:7.1f} s  fleet: {line}", flush=True)


def _subject(task: tuple[str, str]) -> str:
    return task[1] if task[0] else f"the call of {task[1]}"


def work(node: Node, arguments: Namespace) -> None:
    site, file = load_site(arguments.folder), arguments.folder / "commons.json"
    commons = Commons(dict(site.briefing.items))
    commons = _COMMONS.validate_json(file.read_bytes()) if file.exists() else commons
    method = while_working(arguments.coordination, arguments.seed)
    patience = math.inf if arguments.stay else _PATIENCE
    dispatcher = Dispatcher(site, arguments.robots, method, commons, patience)
    briefer = Briefer(site, dispatcher, gives_plans=arguments.coordination == "planner")
    records = {file: partial(_COMMONS.dump_json, commons)}
    if (script_file := arguments.folder / SCRIPT_FILE).exists():
        script = SCRIPT.validate_json(script_file.read_bytes())
        Steward(script, dispatcher, partial(_say, dispatcher))
        records[script_file] = partial(SCRIPT.dump_json, script)
    MultiAgent(node, dispatcher, briefer, records)
    rclpy.spin(node)


if __name__ == "__main__":
    run_node("multi_agent", work, robots=json.loads, coordination=str, seed=int, stay=bool)
