"""Times each of a robot's ROS actions, in the kinematic simulator, for benchmarks/interfaces.py."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import rclpy
from rclpy.action import ActionClient
from rrl_msgs import action, msg

from rrl_ros.nodes import messages
from rrl_ros.nodes.errands import Errands
from rrl_ros.nodes.shell import STATE
from rrl_ros.robot.failures import ErrorCode
from rrl_ros.robot_runs.preparation import prepare
from rrl_ros.robot_runs.processes import RunOptions, Sim
from rrl_ros.robot_runs.supervisor import Supervisor
from rrl_ros.scenario.scenario import read_scenario

_PATIENCE = 600.0


class Caller:
    def __init__(self) -> None:
        self._node = node = rclpy.create_node("caller", namespace="robot0")
        self._errands, self._now = Errands(node), -1.0
        node.create_subscription(msg.Beliefs, "beliefs", self._on_beliefs, STATE)
        self._insist(lambda: self._now >= 0)

    def _on_beliefs(self, message: msg.Beliefs) -> None:
        self._now = messages.from_beliefs(message).time

    def _insist(self, condition: Any) -> None:
        if not self._errands.wait_for(condition, _PATIENCE):
            raise SystemExit("the robot fell silent")

    def call(self, name: str, **goal: str) -> tuple[float, float]:
        """Seconds on the wall clock and on the simulator's. A robot that gets lost tries again."""
        kind = action.Deliver if name == "deliver" else messages.action_type(name)
        client = ActionClient(self._node, kind, name)
        self._insist(client.server_is_ready)
        began, simulated = time.perf_counter(), self._now
        while True:
            self._insist((sent := client.send_goal_async(kind.Goal(**goal))).done)
            self._insist((ended := sent.result().get_result_async()).done)
            result = ended.result().result
            if name == "deliver" or result.error_code != ErrorCode.NOT_LOCALISED:
                break
            self.call("localise")
        if fault := result.ending.reason if name == "deliver" else result.error_msg:
            raise SystemExit(f"{name} failed: {fault}")
        return time.perf_counter() - began, self._now - simulated


@contextmanager
def _robot(scenario: Path, *, decides: bool) -> Iterator[Caller]:
    with tempfile.TemporaryDirectory() as scratch:
        processes = prepare(scenario, Path(scratch), RunOptions(Sim.KINEMATIC, stay=True))
        wanted = [each for each in processes if decides or each.name != "single_agent"]
        with Supervisor(wanted, os.environ, Path(scratch, "logs"), lambda line: None):
            rclpy.init()
            try:
                yield Caller()
            finally:
                rclpy.shutdown()


def time_actions(scenario: Path, quiet: Path) -> Iterator[tuple[str, tuple[float, float]]]:
    """The person is at the far end of the building from the table. `quiet` has no requests."""
    person, item, table = read_scenario(scenario).site.briefing.people[-1], "item0", "table0"
    with _robot(scenario, decides=False) as robot:
        robot.call("wait")  # the simulator's clock starts with the first command
        yield "localise", robot.call("localise")
        yield "wait", robot.call("wait")
        yield "find_person", robot.call("find_person", person=person)
        robot.call("move", place=table)
        yield "pick_up", robot.call("pick_up", item=item)
        yield "move", robot.call("move", place=person)
        yield "talk_to_person", robot.call("talk_to_person", person=person)
        yield "give", robot.call("give", item=item, person=person)
        yield "take", robot.call("take", item=item, person=person)
        robot.call("move", place=table)
        yield "put_down", robot.call("put_down", item=item)
    with _robot(quiet, decides=True) as robot:
        yield "deliver", robot.call("deliver", item=item, to=person)
