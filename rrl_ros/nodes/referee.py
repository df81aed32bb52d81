"""The referee node. It writes the result and exits, which ends the run."""

import json
import math
import time
from argparse import Namespace
from pathlib import Path

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rrl_msgs import msg

from rrl_ros.files import write_atomically
from rrl_ros.nodes.messages import from_ending, from_requests, from_stamp, from_thing
from rrl_ros.nodes.shell import GROUND_TRUTH, REQUESTS, STATE, run_node
from rrl_ros.robot.desk import Ending
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.senses import Requests
from rrl_ros.scenario.referee import RESULT, Referee
from rrl_ros.scenario.scenario import load_scenario
from rrl_ros.scenario.snapshot import Figure, Snapshot

_SILENCE_DEADLINE = 180.0


class RefereeNode:
    def __init__(self, node: Node, referee: Referee) -> None:
        self._referee, self._requests, self._heard_at = referee, Requests(), time.monotonic()
        self._endings: list[Ending] = []
        node.create_subscription(msg.GroundTruth, GROUND_TRUTH, self._on_truth, 100)
        node.create_subscription(msg.Requests, REQUESTS, self._on_requests, STATE)
        node.create_subscription(msg.Endings, "endings", self._on_endings, STATE)

    @property
    def is_deserted(self) -> bool:
        return time.monotonic() - self._heard_at > _SILENCE_DEADLINE

    def _on_requests(self, message: msg.Requests) -> None:
        self._requests = from_requests(message)

    def _on_endings(self, message: msg.Endings) -> None:
        self._endings = [*map(from_ending, message.endings)]

    def _on_truth(self, truth: msg.GroundTruth) -> None:
        self._heard_at = time.monotonic()
        now = Snapshot(
            time=from_stamp(truth.header.stamp),
            robot=from_thing(truth.robot).pose,
            joints=np.array(truth.joints),
            items=[*map(from_thing, truth.items)],
            held=truth.held or None,
            others=tuple(map(from_thing, truth.others)),
            peers=tuple(
                Figure(Pose(*each.pose.tolist()), np.array(each.joints), each.held or None)
                for each in truth.peers
            ),
        )
        self._referee.watch(now, self._requests, self._endings)


def work(node: Node, arguments: Namespace) -> None:
    """On duty, it keeps score until it is stopped."""
    time_limit = arguments.time_limit or (math.inf if arguments.stay else None)
    referee = Referee(load_scenario(arguments.folder), time_limit)
    listener, executor = RefereeNode(node, referee), SingleThreadedExecutor()
    executor.add_node(node)
    try:
        while arguments.stay or not referee.is_over:
            executor.spin_once(timeout_sec=1.0)
            if listener.is_deserted:
                raise SystemExit(f"nothing from the simulator for {_SILENCE_DEADLINE:g} s")
    finally:
        if (referee.is_over or arguments.stay) and not listener.is_deserted:
            _write_result(referee, arguments.folder)


def _write_result(referee: Referee, folder: Path) -> None:
    result = referee.result()
    write_atomically(folder / RESULT, json.dumps(result))
    print(
        f"served {result['served']} of {result['requests']}, with {result['collisions']} collisions"
    )


if __name__ == "__main__":
    run_node("referee", work, time_limit=float, stay=bool)
