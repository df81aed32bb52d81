"""A job's node, against a robot that the test provides, and in the inspection example."""

import json
import math
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from lamps import write_job
from support import RRL, rrl, rrl_json, wait_until

rclpy = pytest.importorskip("rclpy")

from nav2_msgs.action import NavigateToPose  # noqa: E402
from rclpy.action import ActionServer, CancelResponse  # noqa: E402
from rclpy.callback_groups import ReentrantCallbackGroup  # noqa: E402
from rclpy.task import Future  # noqa: E402
from sensor_msgs.msg import JointState  # noqa: E402

from rrl_ros.files import bundled  # noqa: E402
from rrl_ros.learning.storage import load  # noqa: E402
from rrl_ros.nodes.job import JobNode  # noqa: E402
from rrl_ros.robot_jobs.foreman import Foreman  # noqa: E402
from rrl_ros.robot_jobs.reading import read_job  # noqa: E402
from rrl_ros.robot_jobs.training import policy_folder, train_for  # noqa: E402


class House:
    """`faults` says what becomes of each press in turn. The rest work."""

    def __init__(self, node, faults=()):
        self.node, self.faults, self.lit, self.presses = node, list(faults), set(), []
        self.hanging, self.is_mute = [], False
        self.publisher = node.create_publisher(JointState, "lit", 1)
        node.create_timer(0.02, self.tick)
        self.server = ActionServer(
            node, NavigateToPose, "press", self.press, callback_group=ReentrantCallbackGroup(),
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )  # fmt: skip

    def tick(self):
        if not self.is_mute:
            self.publisher.publish(JointState(name=sorted(self.lit)))
        if self.hanging and self.presses[-1].is_cancel_requested:
            self.hanging.pop().set_result(True)

    async def press(self, handle):
        self.presses.append(handle)
        fault = self.faults.pop(0) if self.faults else None
        if fault == "jam":
            handle.abort()
            return NavigateToPose.Result(error_msg="the switch is jammed")
        if fault in ("hang", "mute"):
            self.is_mute = fault == "mute"
            self.hanging.append(cancelled := Future(executor=self.node.executor))
            await cancelled
            handle.canceled()
        else:
            self.lit ^= {handle.request.behavior_tree}
            self.tick()
            handle.succeed()
        return NavigateToPose.Result()


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    job = read_job(write_job(tmp_path_factory.mktemp("lamps")))
    train_for(job)
    return load(policy_folder(job))


@pytest.fixture
def node():
    rclpy.init()
    yield (node := rclpy.create_node("house"))
    for each in [*node.waitables]:
        each.destroy()
    node.destroy_node()
    rclpy.shutdown()


@pytest.fixture
def work(node, policy, tmp_path):
    def work(*changes, time_limit=None):
        job, stop = read_job(write_job(tmp_path, *changes)), SimpleNamespace(has_come=False)
        return JobNode(node, job, Foreman(job, policy), time_limit, stop).work()

    return work


def test_a_failed_action_is_tried_again(node, work, capsys):
    house = House(node, ["jam"])
    result = work()
    assert (result["done"], result["actions"], result["failed_actions"]) == (True, 3, 1)
    assert house.lit == {"hall", "porch"}
    assert "failed: the switch is jammed" in capsys.readouterr().out


def test_a_job_whose_actions_all_fail_ends_with_the_cause(node, work):
    House(node, ["jam"] * 99)
    result = work()
    assert (result["done"], result["unmet"]) == (False, ["lit(hall)", "lit(porch)"])
    assert result["cause"].endswith("failed: the switch is jammed")


def test_an_action_that_hangs_is_cancelled(node, work, capsys):
    house = House(node, ["hang"])
    assert work(("timeout: 60", "timeout: 1"))["done"]
    assert not house.hanging
    assert "failed: it took more than 1 s" in capsys.readouterr().out


def test_a_topic_that_falls_silent_stops_the_action_and_then_the_job(node, work):
    house = House(node, ["mute"])
    result = work(("silence: 60", "silence: 0.5"), ("patience: 60", "patience: 1.5"))
    assert (result["cause"], len(house.presses)) == ("no message on /lit in 1.5 s", 1)
    assert not house.hanging


def test_the_time_limit_cancels_the_action(node, work):
    house = House(node, ["hang"])
    assert work(time_limit=1)["cause"] == "the time limit of 1 s has passed"
    assert not house.hanging


def test_what_is_absent_is_named(work):
    result = work(("patience: 60", "patience: 0.2"))
    assert result["cause"] == "no message on /lit, no action server /press in 0.2 s"


def test_a_job_stays_on_duty_with_no_simulator_and_shows_its_status(node, policy, tmp_path):
    house = House(node)
    command = [*RRL, "run", write_job(tmp_path), "--sim", "none", "--stay", "--json"]

    def until(condition):
        wait_until(condition, 300, lambda: rclpy.spin_once(node, timeout_sec=0.05))

    with subprocess.Popen(command, stdout=subprocess.PIPE) as run, ThreadPoolExecutor() as pool:
        try:
            until(lambda: house.lit == {"hall", "porch"})
            house.lit.remove("porch")
            until(lambda: house.lit == {"hall", "porch"})
            domain = node.context.get_domain_id()
            status = pool.submit(rrl_json, "status", "--domain", domain)
            until(status.done)
            run.terminate()
            result = json.loads(run.communicate(timeout=30)[0])
        finally:
            run.kill()
    assert status.result()["facts"] == ["lit(hall)", "lit(porch)"]
    assert (result["done"], result["actions"], run.returncode) == (True, 3, 0)
    pose = house.presses[-1].request.pose
    assert (pose.header.frame_id, pose.pose.position.x, pose.pose.position.y) == ("map", 3, 4)
    assert pose.pose.orientation.z == pytest.approx(1)


def test_a_smaller_plant_is_inspected_on_half_a_charge_and_reported_as_it_is(tmp_path):
    folder = shutil.copytree(bundled("examples/inspection"), tmp_path / "plant")
    for name, old, new in (
        ("plant.rddl", ", pump, boiler", ""),
        ("plant.yaml", ": pump", ": bench"),
        ("plant.yaml", "[7.4, 0.7]", "[2.7, 0.4]"),
        ("power.py", "AT_FIRST = 1.0", "AT_FIRST = 0.55"),
    ):
        (folder / name).write_text((folder / name).read_text().replace(old, new))
    plant, job = folder / "plant.yaml", folder / "job.yaml"
    done = rrl("run", plant, "--job", job, "--sim", "kinematic", "--time-limit", 900, "--json")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (result["goals"], result["unmet"], result["collisions"]) == (3, [], 0)
    assert " dock(tiago)" in done.stderr
    assert done.stderr.count("survey(tiago, charger)") <= 1
    lines = (line.partition("report: ")[2] for line in done.stderr.splitlines())
    reported = dict(line.split(" is at ") for line in lines if line)
    assert reported.keys() == result["items"].keys()
    assert all(math.dist(json.loads(at), result["items"][e]) < 0.15 for e, at in reported.items())
