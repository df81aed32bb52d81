import os

import pytest
from support import wait_until

rclpy = pytest.importorskip("rclpy")

from rrl_msgs import msg  # noqa: E402

from rrl_ros.files import bundled  # noqa: E402
from rrl_ros.nodes.shell import STATE  # noqa: E402
from rrl_ros.robot_runs.preparation import prepare  # noqa: E402
from rrl_ros.robot_runs.processes import RunOptions, Sim  # noqa: E402
from rrl_ros.robot_runs.supervisor import Supervisor  # noqa: E402


def test_each_decision_is_published_with_its_reason(tmp_path, policy_folder):
    options = RunOptions(Sim.KINEMATIC, policy_folder, pace=15)
    processes, heard = prepare(bundled("worlds/room.yaml"), tmp_path, options), []
    rclpy.init()
    try:
        node = rclpy.create_node("listener", namespace="tiago")
        node.create_subscription(msg.Decision, "decision", heard.append, STATE)
        with Supervisor(processes, os.environ, tmp_path / "logs", print):
            wait_until(
                lambda: any(each.action == "move" for each in heard),
                pause=lambda: rclpy.spin_once(node, timeout_sec=0.05),
            )
    finally:
        rclpy.shutdown()
    assert all(each.reason for each in heard)
    assert heard[-1].reason.startswith(f"move({', '.join(heard[-1].objects)}) leads ")
