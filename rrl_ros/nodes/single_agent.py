"""The single-agent module: beliefs in, one action at a time out. It prints a line for each."""

import time
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rrl_msgs import msg

from rrl_ros.learning.search.settings import bounded
from rrl_ros.learning.storage import load
from rrl_ros.nodes import messages
from rrl_ros.nodes.shell import STATE, run_node
from rrl_ros.robot.executive import Decision, Executive
from rrl_ros.robot.failures import ErrorCode, Outcome
from rrl_ros.robot.perception import Beliefs
from rrl_ros.robot.site import Briefing, load_briefing
from rrl_ros.robot.skills.execution import SKILLS

_START_DEADLINE = 120.0
_SILENCE_DEADLINE = 15.0
"""Seconds on the wall clock. A server gives feedback every second, and ends its own goals."""
_LOST = Outcome(ErrorCode.SERVER_LOST, "the action server stopped answering")


class SingleAgent:
    def __init__(self, node: Node, briefing: Briefing, executive: Executive) -> None:
        self._robot, self._executive = briefing.robot, executive
        self._beliefs, self._heard_at = Beliefs(time=-1.0), 0.0
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._clients = {
            skill: ActionClient(node, messages.action_type(skill), skill) for skill in SKILLS
        }
        self._decisions = node.create_publisher(msg.Decision, "decision", STATE)
        self._given_up = node.create_publisher(msg.GivenUp, "given_up", STATE)
        self._announced: dict[str, str] = {}
        node.create_subscription(msg.Beliefs, "beliefs", self._on_beliefs, STATE)

    def _on_beliefs(self, message: msg.Beliefs) -> None:
        self._beliefs = messages.from_beliefs(message)

    def _on_feedback(self, _: Any = None) -> None:
        self._heard_at = time.monotonic()

    def _wait_for(self, condition: Callable[[], bool], silence: float = _SILENCE_DEADLINE) -> bool:
        self._on_feedback()
        while not condition():
            if time.monotonic() - self._heard_at > silence:
                return False
            self._executor.spin_once(timeout_sec=0.1)
        return True

    def serve(self) -> None:
        if not self._wait_for(lambda: self._beliefs.time >= 0, _START_DEADLINE):
            raise SystemExit(f"no beliefs from perception in {_START_DEADLINE:g} s")
        previous = None
        while True:
            decision = self._executive.decide(self._beliefs)
            self._announce_given_up()
            if decision.skill != "wait" or previous != "wait":
                self._announce(decision)
            outcome, previous = self._perform(decision), decision.skill
            if outcome.code != ErrorCode.NONE:
                self._say(f"could not {decision}: {outcome.message}")
            self._executive.report(decision, outcome, self._beliefs)

    def _perform(self, decision: Decision) -> Outcome:
        client, names = self._clients[decision.skill], messages.argument_names(decision.skill)
        goal = messages.action_type(decision.skill).Goal(
            **dict(zip(names, decision.arguments, strict=True))
        )
        if not self._wait_for(client.server_is_ready):
            return _LOST
        sent = client.send_goal_async(goal, self._on_feedback)
        if not self._wait_for(sent.done) or not sent.result().accepted:
            return _LOST
        ended = sent.result().get_result_async()
        if not self._wait_for(ended.done):
            return _LOST
        result = ended.result().result
        self._wait_for(lambda: self._beliefs.time >= messages.from_stamp(result.beliefs_stamp))
        return Outcome(ErrorCode(result.error_code), result.error_msg)

    def _announce(self, decision: Decision) -> None:
        self._say(str(decision))
        stamp, (name, objects) = messages.to_stamp(self._beliefs.time), decision.action
        self._decisions.publish(
            msg.Decision(
                stamp=stamp,
                action=name,
                objects=objects,
                value=decision.value,
                reason=decision.reason,
            )
        )

    def _announce_given_up(self) -> None:
        given_up = self._executive.given_up
        if given_up != self._announced:
            for name in [name for name in given_up if name not in self._announced]:
                self._say(f"gives up on {name}: {given_up[name]}")
            self._given_up.publish(
                msg.GivenUp(
                    ids=[key[0] for key in self._executive.reasons(self._beliefs)],
                    names=[*given_up],
                    reasons=[*given_up.values()],
                )
            )
            self._announced = dict(given_up)

    def _say(self, text: str) -> None:
        print(f"{self._beliefs.time:7.1f} s  {self._robot}: {text}", flush=True)


def work(node: Node, arguments: Namespace) -> None:
    briefing, search = load_briefing(arguments.folder), bounded(arguments.search_time)
    executive = Executive(briefing, load(arguments.policy), arguments.seed, search)
    SingleAgent(node, briefing, executive).serve()


if __name__ == "__main__":
    run_node(
        "single_agent", work, policy=Path, seed=int, search_time=float, memory=Path, deadlines=bool
    )
