"""A user's side of a robot on duty, for `rrl request` and `rrl status`.

It runs in a process of its own, since ROS reads its settings once. A JSON question comes as its
argument, and the answer goes to standard output.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rclpy.node import Node
from rrl_msgs import action, msg, srv

from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.nodes import messages
from rrl_ros.nodes.errands import Errands
from rrl_ros.nodes.shell import STATE, TENDER
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.desk import Ending, Fate
from rrl_ros.robot.senses import Request
from rrl_ros.robot_runs.processes import FLEET

_DISCOVERY = 10.0
_STRAGGLERS = 0.3
_LONGEST_SILENCE = 120.0


class Operator:
    def __init__(self, node: Node, robot: str | None) -> None:
        self._node, self._errands = node, Errands(node)
        self._latest: dict[str, Any] = {}
        self._errands.wait_for(
            lambda: robot in self._robots() if robot else bool(self._robots()), _DISCOVERY
        )
        if not robot:
            self._errands.wait_for(lambda: False, _STRAGGLERS)
        robots = self._robots()
        if not robots:
            raise InputError("no robot is on duty; start one with `rrl run SCENARIO --stay`")
        robot = robot or (FLEET if FLEET in robots else None)
        if robot is None and len(robots) > 1:
            raise InputError(f"name a robot with --robot: {', '.join(robots)}")
        if robot and robot not in robots:
            raise InputError(f"no robot is in the namespace '{robot}'{did_you_mean(robot, robots)}")
        self._robot = robot or robots[0]

    def _robots(self) -> list[str]:
        topics = self._node.get_topic_names_and_types()
        deciding = (name for name, types in topics if "rrl_msgs/msg/Decision" in types)
        found = {name.removesuffix("decision").strip("/") for name in deciding}
        # Any member gives its fleet away, even while the multi-agent module is down.
        return sorted(found | {FLEET for name, _ in topics if name == TENDER})

    def _name(self, relative: str) -> str:
        return "/" + f"{self._robot}/{relative}".lstrip("/")

    def _listen(self, kind: Any, topic: str) -> None:
        self._node.create_subscription(
            kind, self._name(topic), lambda message: self._latest.update({topic: message}), STATE
        )

    def _require(self, condition: Callable[[], bool], seconds: float = _DISCOVERY) -> None:
        if not self._errands.wait_for(condition, seconds):
            raise InputError(f"the robot did not answer within {seconds:g} s")

    def request(self, item: str, to: str, within: float | None, name: str, wait: bool) -> Any:
        client = ActionClient(self._node, action.Deliver, self._name("deliver"))
        self._require(client.server_is_ready, 3 * _DISCOVERY)
        goal, entered = action.Deliver.Goal(item=item, to=to, within=within or 0.0, id=name), []
        sent = client.send_goal_async(goal, lambda each: entered.append(each.feedback.request))
        self._require(sent.done)
        result = sent.result().get_result_async()
        self._require(lambda: bool(entered) or result.done())
        if not result.done():
            request = messages.from_request(entered[0])
            return _described(self._ending_of(request)) if wait else _named(request)
        ending = messages.from_ending(result.result().result.ending)
        if ending.fate == Fate.REFUSED:
            raise InputError(ending.reason)
        return _described(ending)

    def _ending_of(self, request: Request) -> Ending:
        """From the topic, which outlives a restart of the desk."""
        self._listen(msg.Endings, "endings")
        self._listen(msg.Beliefs, "beliefs")
        heard_at = time.monotonic()
        while time.monotonic() - heard_at < _LONGEST_SILENCE and self._robot in self._robots():
            self._errands.wait_for(lambda: bool(self._latest), 1.0)
            heard_at = time.monotonic() if self._latest.pop("beliefs", None) else heard_at
            for ending in map(
                messages.from_ending, self._latest.pop("endings", msg.Endings()).endings
            ):
                if ending.request[:2] == request[:2]:
                    return ending
        return Ending(request, Fate.GIVEN_UP, "the robot went off duty", 0.0)

    def cancel(self, name: str) -> Any:
        client = self._node.create_client(srv.Cancel, self._name("cancel"))
        self._require(client.service_is_ready)
        reply = client.call_async(srv.Cancel.Request(name=name))
        self._require(reply.done)
        if not (cancelled := [*map(messages.from_request, reply.result().cancelled)]):
            raise InputError(f"no open request has the id or the item '{name}'")
        return {"cancelled": [*map(_named, cancelled)]}

    def status(self) -> Any:
        """A job has its facts on a topic of their own. Neither it nor a member has a desk."""
        source = "facts" if self._node.count_publishers(self._name("facts")) else "beliefs"
        wanted = {source: msg.Beliefs, "decision": msg.Decision}
        is_member = self._robot != FLEET and FLEET in self._robots()
        wanted |= {"endings": msg.Endings} if source == "beliefs" and not is_member else {}
        for topic, kind in wanted.items():
            self._listen(kind, topic)
        self._require(lambda: self._latest.keys() == wanted.keys(), 3 * _DISCOVERY)
        beliefs, decision = messages.from_beliefs(self._latest[source]), self._latest["decision"]
        endings = self._latest.get("endings", msg.Endings()).endings

        def goal(each: Request) -> dict[str, Any]:
            left = each.due - beliefs.time
            return _named(each) | {"seconds_left": round(left, 1) if each.within else None}

        return {
            "robot": self._robot,
            "time": beliefs.time,
            "action": str(Ground(decision.action, tuple(decision.objects))),
            "since": messages.from_stamp(decision.stamp),
            "reason": decision.reason,
            "goals": [*map(goal, beliefs.open_requests)],
            "facts": [*map(str, sorted(beliefs.facts))],
            "ended": [_described(messages.from_ending(each)) for each in endings],
        }


def _named(request: Request) -> dict[str, Any]:
    return {"id": request.id, "item": request.item, "to": request.to}


def _described(ending: Ending) -> dict[str, Any]:
    return _named(ending.request) | {"fate": ending.fate.name.lower(), "reason": ending.reason}


def main(question: dict[str, Any]) -> None:
    rclpy.init(args=[])
    try:
        node = rclpy.create_node(f"operator_{os.getpid()}", start_parameter_services=False)
        operator = Operator(node, question.pop("robot"))
        print(json.dumps(getattr(operator, question.pop("do"))(**question)))
    except InputError as error:
        print(json.dumps({"error": error.cause}))
    finally:
        rclpy.try_shutdown()


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
