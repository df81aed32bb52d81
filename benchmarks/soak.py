"""Keeps a robot on duty for many requests, and watches its memory and its time to decide:
./run python benchmarks/soak.py [REQUESTS]

Requests go through the ROS action, three at a time. Every fourth has a deadline. One counts as
served only if the simulator's ground truth has the item at its destination.
"""

import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import rclpy
from rclpy.action import ActionClient
from rrl_msgs import action, msg

from rrl_ros.files import bundled
from rrl_ros.nodes.errands import Errands
from rrl_ros.nodes.messages import from_thing
from rrl_ros.nodes.shell import GROUND_TRUTH
from rrl_ros.robot.desk import Fate
from rrl_ros.robot_runs.isolation import isolated_environment
from rrl_ros.robot_runs.preparation import prepare
from rrl_ros.robot_runs.processes import RunOptions, Sim
from rrl_ros.robot_runs.supervisor import Supervisor
from rrl_ros.scenario.scenario import read_scenario

FLAT, REQUESTS = bundled("worlds/flat.yaml"), int([*sys.argv, 500][1])
AT_ONCE, ROWS, WITHIN, SILENCE = 3, 5, 300.0, 120.0
PAGE = os.sysconf("SC_PAGE_SIZE")


def megabytes(supervisor: Supervisor) -> dict[str, float]:
    """The resident memory of each node."""
    return {
        name: round(int(Path(f"/proc/{child.pid}/statm").read_text().split()[1]) * PAGE / 1e6, 1)
        for name, child in supervisor.running.items()
    }


class Customer:
    def __init__(self, supervisor: Supervisor) -> None:
        self._node = node = rclpy.create_node("customer", namespace="tiago")
        self._errands, self._client = Errands(node), ActionClient(node, action.Deliver, "deliver")
        self._scenario, self._random = read_scenario(FLAT), Random(0)
        self._open: dict[str, tuple[str, Any]] = {}
        self._endings: list[msg.Ending] = []
        self.seconds: list[float] = []
        self.fates: Counter[str] = Counter()
        node.create_timer(0.5, supervisor.check)
        node.create_subscription(msg.Decision, "decision", self._on_decision, 100)
        node.create_subscription(msg.Endings, "endings", self._on_endings, 1)

    def _on_decision(self, decision: msg.Decision) -> None:
        self.seconds.append(decision.seconds)

    def _on_endings(self, message: msg.Endings) -> None:
        self._endings = message.endings

    def _insist(self, condition: Any, seconds: float = SILENCE) -> None:
        if not self._errands.wait_for(condition, seconds):
            raise SystemExit(f"the robot fell silent, with {[*self._open]} open")

    def _true_place(self, item: str) -> str:
        truths: list[msg.GroundTruth] = []
        listening = self._node.create_subscription(msg.GroundTruth, GROUND_TRUTH, truths.append, 1)
        self._insist(lambda: truths)
        self._node.destroy_subscription(listening)
        at = next(each.position for each in map(from_thing, truths[0].items) if each.name == item)
        return next((name for name, s in self._scenario.surfaces.items() if s.holds(at)), "")

    def let_the_scenario_end(self) -> None:
        self._insist(lambda: len(self._endings) == len(self._scenario.truth.wishes), 5 * SILENCE)

    def ask(self, number: int) -> None:
        item = self._random.choice(
            [e for e in self._scenario.site.briefing.items if e not in self._open]
        )
        here = self._true_place(item)
        to = self._random.choice([each for each in self._scenario.surfaces if each != here])
        goal = action.Deliver.Goal(item=item, to=to, within=WITHIN * (number % 4 == 0))
        self._insist((sent := self._client.send_goal_async(goal)).done)
        self._open[item] = to, sent.result().get_result_async()

    def wait_until_open(self, most: int) -> None:
        while len(self._open) > most:
            self._insist(lambda: any(result.done() for _, result in self._open.values()))
            item = next(item for item, (_, result) in self._open.items() if result.done())
            to, result = self._open.pop(item)
            ending = result.result().result.ending
            fate = ending.reason or Fate(ending.fate).name.lower()
            self.fates[fate if fate != "served" or self._true_place(item) == to else "lost"] += 1


def soak(supervisor: Supervisor) -> None:
    customer, began = Customer(supervisor), time.monotonic()
    customer.let_the_scenario_end()
    for number in range(1, REQUESTS + 1):
        customer.ask(number)
        customer.wait_until_open(0 if number == REQUESTS else AT_ONCE - 1)
        if number % (REQUESTS // ROWS) == 0:
            median, most = np.percentile(customer.seconds, (50, 100)) * 1000
            times = (
                f"decisions {median:.1f} ms, at most {most:.0f}; {time.monotonic() - began:.0f} s"
            )
            print(number, dict(customer.fates), times, megabytes(supervisor), flush=True)
            customer.seconds.clear()


with tempfile.TemporaryDirectory() as scratch, isolated_environment() as environment:
    os.environ.update(environment)
    processes = prepare(FLAT, Path(scratch), RunOptions(Sim.KINEMATIC, stay=True))
    with Supervisor(processes, environment, Path(scratch, "logs"), lambda line: None) as running:
        rclpy.init()
        soak(running)
