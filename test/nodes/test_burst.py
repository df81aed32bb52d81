"""Many requests at once, to a running fleet."""

import os
from collections import Counter

import pytest

rclpy = pytest.importorskip("rclpy")

from homes import write_scenario  # noqa: E402
from rclpy.action import ActionClient  # noqa: E402
from rclpy.qos import QoSProfile  # noqa: E402
from rrl_msgs.action import Deliver  # noqa: E402

from rrl_ros.nodes.errands import Errands  # noqa: E402
from rrl_ros.robot.desk import Fate  # noqa: E402
from rrl_ros.robot_runs.preparation import prepare  # noqa: E402
from rrl_ros.robot_runs.processes import RunOptions, Sim  # noqa: E402
from rrl_ros.robot_runs.supervisor import Supervisor  # noqa: E402

TABLES = {"north": [0, 2.5], "south": [0, -2.5], "east": [3.5, 0], "west": [-3.5, 0]}
ITEMS = {f"item {number}": [*TABLES][number % 4] for number in range(12)}
ROOMY = QoSProfile(depth=100)
WITHIN = 150.0
"""Time for each robot to make one delivery, even if it has to queue behind the other."""


def test_a_burst_of_100_requests_gets_100_answers(tmp_path, policy_folder):
    robots = {"red": [-1, 0], "blue": [1, 0]}
    path = write_scenario(tmp_path, robots=robots, tables=TABLES, items=ITEMS)
    processes = prepare(path, tmp_path, RunOptions(Sim.KINEMATIC, policy_folder, stay=True))
    goals = [
        Deliver.Goal(item=f"item {n % 12}", to=[*TABLES][(n + 1 + n // 12) % 4], within=WITHIN)
        for n in range(100)
    ]
    with Supervisor(processes, os.environ, tmp_path / "logs", print), rclpy.init():
        node = rclpy.create_node("customer", namespace="fleet")
        errands = Errands(node)
        client = ActionClient(
            node,
            Deliver,
            "deliver",
            goal_service_qos_profile=ROOMY,
            result_service_qos_profile=ROOMY,
        )
        assert errands.wait_for(client.server_is_ready, 90)
        sent = [client.send_goal_async(each) for each in goals]
        assert errands.wait_for(lambda: all(each.done() for each in sent), 60)
        results = [each.result().get_result_async() for each in sent]
        assert errands.wait_for(lambda: all(each.done() for each in results), 180)
    endings = [each.result().result.ending for each in results]
    fates = Counter(each.fate for each in endings)
    assert len({each.request.id for each in endings}) == 100
    assert fates.keys() == {Fate.SERVED, Fate.GIVEN_UP} and fates[Fate.SERVED] >= 2
    assert all(each.reason for each in endings if each.fate == Fate.GIVEN_UP)
