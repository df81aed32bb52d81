"""Runs where ROS's launch_testing is installed."""

import json
import tempfile
import unittest
from pathlib import Path

import pytest
from pages import data_of

from rrl_ros.files import bundled

launch_testing = pytest.importorskip("launch_testing")

from launch import LaunchDescription  # noqa: E402
from launch.actions import IncludeLaunchDescription  # noqa: E402
from launch.launch_description_sources import PythonLaunchDescriptionSource  # noqa: E402
from launch_testing.actions import ReadyToTest  # noqa: E402


@pytest.mark.launch_test
def generate_test_description():
    from rrl_ros.robot_runs.default_policy import is_cached, train_default_policy

    if not is_cached():  # launch_testing allows only seconds for starting up
        train_default_policy()
    folder = tempfile.TemporaryDirectory()
    arguments = {
        "scenario": str(bundled("worlds/room.yaml")),
        "sim": "kinematic",
        "out": folder.name,
    }
    source = PythonLaunchDescriptionSource(str(bundled("launch/service_robot.launch.py")))
    included = IncludeLaunchDescription(source, launch_arguments=arguments.items())
    return LaunchDescription([included, ReadyToTest()]), {"folder": folder}


class TestWhileRunning(unittest.TestCase):
    def test_the_robot_hands_the_mug_over(self, proc_output):
        proc_output.assertWaitFor("give mug to ana", stream="stdout", timeout=180)

    def test_the_robot_is_scored(self, proc_output):
        proc_output.assertWaitFor("served 2 of 2", stream="stdout", timeout=180)


@launch_testing.post_shutdown_test()
class TestAfterwards(unittest.TestCase):
    def test_the_result_is_written(self, folder):
        result = json.loads(Path(folder.name, "result.json").read_text())
        assert (result["served"], result["collisions"]) == (2, 0)

    def test_there_is_a_report(self, folder):
        (report,) = Path(folder.name).glob("report-*.html")
        assert data_of(report)["headline"] == "Served 2 of 2"

    def test_the_six_processes_ran_once(self, proc_info):
        assert len(proc_info.process_names()) == 6
