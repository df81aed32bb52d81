"""The node of a job: its topics in, one goal at a time out. It writes the result and exits."""

import json
import time
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from rrl_msgs import msg

from rrl_ros.files import write_atomically
from rrl_ros.learning.search.settings import bounded
from rrl_ros.learning.storage import load
from rrl_ros.nodes import messages
from rrl_ros.nodes.errands import Errands
from rrl_ros.nodes.shell import FACTS, STATE, StopSignal, run_node
from rrl_ros.rddl.names import NOTHING
from rrl_ros.rddl.syntax import Ground
from rrl_ros.reports.journal import Chose, Finished, note
from rrl_ros.robot.deciding.decisions import Decision
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot_jobs.facts import Facts
from rrl_ros.robot_jobs.foreman import STOPPED, Foreman, JobOver
from rrl_ros.robot_jobs.job import RESULT, Job
from rrl_ros.robot_jobs.orders import explanation
from rrl_ros.robot_jobs.reading import read_job

_ROBOT = ""
"""A job does not know its robot's name."""
_LONGEST_WAIT = 10.0
"""Seconds for which doing nothing lasts, if no fact changes."""


class JobNode:
    def __init__(
        self, node: Node, job: Job, foreman: Foreman, time_limit: float | None, stop: StopSignal
    ) -> None:
        self._node, self._spec, self._job, self._foreman = node, job.spec, job, foreman
        self._time_limit, self._stop = time_limit or inf, stop
        self._facts, self._errands = Facts(job), Errands(node)
        self._began: float | None = None
        self._clock_moved = (self._now(), time.monotonic())
        self._heard_at: dict[str, float] = {}
        self._published = Beliefs(time=-inf)
        self._publisher = node.create_publisher(msg.Beliefs, FACTS, STATE)
        self._decisions = node.create_publisher(msg.Decision, "decision", STATE)
        for name, feed in job.feeds.items():
            # Best effort hears any publisher, but not what one said before.
            quality = STATE if job.spec.topics[name].latched else qos_profile_sensor_data
            node.create_subscription(feed.type, name, partial(self._on_message, name), quality)
        servers = {order.server: order.type for order in job.orders}
        self._clients = {name: ActionClient(node, kind, name) for name, kind in servers.items()}

    def _now(self) -> float:
        return self._node.get_clock().now().nanoseconds * 1e-9

    def _elapsed(self) -> float:
        return 0.0 if self._began is None else self._now() - self._began

    def _on_message(self, topic: str, message: Any) -> None:
        self._heard_at[topic] = self._now()
        self._facts.hear(topic, message)
        if self._began is not None:
            self._publish_facts()

    def _publish_facts(self) -> None:
        latest = Beliefs(self._now(), self._facts.now)
        if latest.facts != self._published.facts or latest.time - self._published.time >= 1:
            self._published = latest
            self._publisher.publish(messages.to_beliefs(latest))

    def work(self) -> dict[str, Any]:
        try:
            self._await_clock()
            self._require(self._silent_topics, self._absent_servers)
            self._began = self._now()
            while True:
                self._publish_facts()
                self._require(self._silent_topics)
                self._decide_and_act()
        except JobOver as cause:
            result = self._foreman.finish(self._facts.now, str(cause))
            return result | {"seconds": round(self._elapsed(), 1)}

    def _await_clock(self) -> None:
        """Until its first message, a simulated clock reads 0."""
        if self._node.get_parameter("use_sim_time").value:
            ticks: list[Clock] = []
            ear = self._node.create_subscription(
                Clock, "/clock", ticks.append, qos_profile_sensor_data
            )
            self._require(lambda: ["no message on /clock"] * (len(ticks) < 2))
            self._node.destroy_subscription(ear)

    def _silent_topics(self) -> list[str]:
        return [
            f"no message on {self._node.resolve_topic_name(name)}"
            for name, topic in self._spec.topics.items()
            if name not in self._heard_at
            or self._now() - self._heard_at[name] > (topic.silence or inf)
        ]

    def _absent_servers(self) -> list[str]:
        return [
            f"no action server {self._node.resolve_topic_name(name)}"
            for name, client in self._clients.items()
            if not client.server_is_ready()
        ]

    def _require(self, *checks: Callable[[], list[str]]) -> None:
        def lacking() -> list[str]:
            return [each for check in checks for each in check()]

        if not self._wait(lambda: not lacking(), self._spec.patience):
            raise JobOver(f"{', '.join(lacking())} in {self._spec.patience:g} s")

    def _reason_to_stop(self) -> str:
        if (now := self._now()) != self._clock_moved[0]:
            self._clock_moved = now, time.monotonic()
        is_frozen = time.monotonic() - self._clock_moved[1] > self._spec.patience
        if self._stop.has_come:
            return STOPPED
        if self._began is not None and is_frozen:
            return f"/clock has stood still for {self._spec.patience:g} s"
        if self._elapsed() > self._time_limit:
            return f"the time limit of {self._time_limit:g} s has passed"
        return ""

    def _wait(self, condition: Callable[[], bool], wall_seconds: float = inf) -> bool:
        self._errands.wait_for(lambda: bool(self._reason_to_stop()) or condition(), wall_seconds)
        if reason := self._reason_to_stop():
            raise JobOver(reason)
        return condition()

    def _decide_and_act(self) -> None:
        asked_at = time.monotonic()
        choice = self._foreman.decide(self._facts.now, self._now())
        seconds = time.monotonic() - asked_at
        action, before, began, failure = choice.action, self._facts.now, self._now(), ""
        decision = Decision(action, choice.value, choice.reason, seconds)
        self._decisions.publish(messages.to_decision(began, decision))
        note(Chose(began, _ROBOT, decision.skill, str(action), choice.reason))
        if action == NOTHING:
            self._wait(lambda: self._facts.now != before or self._now() > began + _LONGEST_WAIT)
        else:
            self._say(str(action))
            if failure := self._perform(action, before):
                self._say(f"{action} failed: {failure}")
            settled = self._now() + self._spec.settle  # the topics may lag behind the result
            self._wait(lambda: self._now() >= settled)
        note(Finished(self._now(), _ROBOT, failure))
        self._foreman.report(self._facts.now, self._now(), failure)

    def _perform(self, action: Ground, before: frozenset[Ground]) -> str:
        """What went wrong, if anything did."""
        order = self._job.order_for(action)
        client = self._clients[order.server]
        self._require(lambda: [] if client.server_is_ready() else self._absent_servers())
        deadline = self._now() + order.timeout

        def objection() -> str:
            is_late = self._now() > deadline
            late = [f"it took more than {order.timeout:g} s"] * is_late
            return self._reason_to_stop() or ", ".join(late + self._silent_topics())

        response = self._errands.run(client, order.goal(action), lambda: bool(objection()), inf)
        if response is None:
            return objection() or "the server refused the goal, or went away"
        if response.status != GoalStatus.STATUS_SUCCEEDED:
            return objection() or explanation(response.result) or "the server gave no reason"
        if not (fault := order.fault_in(response.result)):
            self._facts.remember(action, response.result, before)
        return fault

    def _say(self, text: str) -> None:
        print(f"{self._elapsed():7.1f} s  {text}", flush=True)


def work(node: Node, arguments: Namespace) -> None:
    job, search = read_job(arguments.job), bounded(arguments.search_time)
    policy, stay = load(arguments.policy), bool(arguments.stay)
    foreman = Foreman(job, policy, arguments.seed, search, arguments.memory, stay=stay)
    result = JobNode(node, job, foreman, arguments.time_limit, StopSignal()).work()
    write_atomically(arguments.folder / RESULT, json.dumps(result))


if __name__ == "__main__":
    run_node(
        "job", work, job=Path, policy=Path, seed=int, search_time=float, memory=Path,
        time_limit=float, stay=bool,
    )  # fmt: skip
