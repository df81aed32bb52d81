"""The test is a robot that is not ours: its sensors keep the wall clock, each at its own rate."""

import os
import sys
import time
from array import array

import numpy as np
import pytest
import yaml
from support import wait_until
from synthetic import BEAMS, LENS, looking, photograph, ranges

rclpy = pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseWithCovarianceStamped  # noqa: E402
from nav_msgs.msg import OccupancyGrid, Odometry  # noqa: E402
from rclpy.qos import qos_profile_sensor_data  # noqa: E402
from rrl_msgs import msg  # noqa: E402
from sensor_msgs.msg import CameraInfo, Image, JointState, LaserScan  # noqa: E402
from tf2_msgs.msg import TFMessage  # noqa: E402
from visualization_msgs.msg import MarkerArray  # noqa: E402

from rrl_ros.files import bundled  # noqa: E402
from rrl_ros.nodes.frames import robot_edges, to_pose  # noqa: E402
from rrl_ros.nodes.messages import from_beliefs, header  # noqa: E402
from rrl_ros.nodes.shell import ORDERS, STATE  # noqa: E402
from rrl_ros.robot.geometry import Pose, Sort, Thing  # noqa: E402
from rrl_ros.robot.sensing.mounts import CAMERA_FRAME, camera_frame  # noqa: E402
from rrl_ros.robot.tiago import HOME, JOINT_NAMES  # noqa: E402
from rrl_ros.robot_runs.processes import Process  # noqa: E402
from rrl_ros.robot_runs.supervisor import Supervisor  # noqa: E402
from rrl_ros.scenario.scenario import read_scenario  # noqa: E402

ROOM = read_scenario(bundled("worlds/room.yaml")).site
START, ANA = ROOM.briefing.start, Thing(Sort.PERSON, "ana", Pose(2, 0.3, 3))
RVIZ = yaml.safe_load(bundled("config/rrl_ros.rviz").read_text())["Visualization Manager"]
SHOWN = {each["Name"]: each["Topic"]["Value"] for each in RVIZ["Displays"] if "Topic" in each}


class Robot:
    def __init__(self, log):
        self.node, self.log, self.heard = rclpy.create_node("robot", namespace="theirs"), log, {}
        colour = np.dstack([photograph([ANA], ROOM.markers, HOME)] * 3)
        self.image = Image(
            width=640, height=480, step=1920, encoding="bgr8", data=array("B", colour.tobytes())
        )
        laser = LaserScan(angle_min=BEAMS[0], angle_increment=BEAMS[1] - BEAMS[0], range_max=9.0)
        laser.ranges = array("f", [np.nan, *ranges(ROOM, START)[1:]])
        info = CameraInfo(width=640, height=480, k=LENS.matrix.ravel())
        self.stream(SHOWN["Camera"], self.image, 0.25, quality=2)
        self.stream("head_front_camera/rgb/camera_info", info, 0.25)
        self.stream(SHOWN["Laser"], laser, 0.07)
        self.stream("mobile_base_controller/odom", Odometry(), 0.02)
        for part in (slice(8), slice(8, None)):
            joints = JointState(name=JOINT_NAMES[part], position=HOME[part].tolist())
            self.stream("joint_states", joints, 0.03)
        self.node.create_publisher(msg.Requests, ORDERS, STATE).publish(msg.Requests())
        for kind, topic, quality in (
            (msg.Beliefs, "beliefs", STATE), (OccupancyGrid, SHOWN["Map"], STATE),
            (MarkerArray, SHOWN["Beliefs"], 1), (TFMessage, "/tf", 1),
        ):  # fmt: skip
            self.node.create_subscription(
                kind, topic, lambda message: self.heard.update({type(message): message}), quality
            )

    def stream(self, topic, message, period, quality=qos_profile_sensor_data):
        publisher = self.node.create_publisher(type(message), topic, quality)

        def send():
            message.header = header(time.time() - period / 2)
            publisher.publish(message)

        self.node.create_timer(period, send)

    def until(self, condition):
        return wait_until(condition, pause=lambda: rclpy.spin_once(self.node, timeout_sec=0.05))

    def finds_ana(self):
        self.until(lambda: msg.Beliefs in self.heard)
        return self.until(lambda: from_beliefs(self.heard[msg.Beliefs]).people().get("ana"))


@pytest.fixture
def robot(tmp_path, localiser):
    ROOM.save(tmp_path)
    command = [sys.executable, "-m", "rrl_ros.nodes.perception", str(tmp_path)]
    command += [
        "--sensors=rendered",
        f"--localiser={localiser}",
        "--ros-args",
        "-r",
        "__ns:=/theirs",
    ]
    rclpy.init()
    try:
        with Supervisor([Process("perception", command, True)], os.environ, tmp_path, print):
            yield Robot(tmp_path / "perception.log")
    finally:
        rclpy.shutdown()


@pytest.mark.parametrize("localiser", ["own"])
def test_it_perceives_shows_rviz_what_it_believes_and_survives_a_bad_image(robot):
    robot.image.encoding = "yuv422"
    robot.until(lambda: "the encoding must be one of" in robot.log.read_text())
    robot.image.encoding = "bgr8"
    assert robot.finds_ana().distance(START.then(ANA.pose)) < 0.1
    robot.until(lambda: len(robot.heard) == 4)
    robot.until(lambda: "ana" in (each.text for each in robot.heard[MarkerArray].markers))
    (edge,), grid = robot.heard[TFMessage].transforms, robot.heard[OccupancyGrid]
    assert (edge.header.frame_id, edge.child_frame_id) == ("map", "odom")
    shift = edge.transform.translation
    assert (shift.x, shift.y) == pytest.approx(START[:2], abs=0.05)
    cells = np.reshape(grid.data, (grid.info.height, grid.info.width))
    assert (ROOM.floor.walls == (cells == 100).T).all()


@pytest.mark.parametrize("localiser", ["outside"])
def test_an_outside_localiser_gives_the_pose_and_keeps_the_map_and_its_frame(robot):
    robot.until(lambda: "not localised: amcl_pose is silent" in robot.log.read_text())
    assert not from_beliefs(robot.heard[msg.Beliefs]).hold("localised", "tiago")
    fix, told = PoseWithCovarianceStamped(header=header(time.time() - 60)), Pose(2, 2, 0.3)
    fix.pose.pose, fix.pose.covariance[[0, 7, 35]] = to_pose(told), 1e-4
    robot.node.create_publisher(type(fix), "amcl_pose", STATE).publish(fix)
    assert robot.finds_ana().distance(told.then(ANA.pose)) < 0.1
    assert not {OccupancyGrid, TFMessage} & robot.heard.keys()


def test_the_tree_of_frames_leads_to_where_the_camera_is():
    joints, name, frame = looking(0.7, -0.4), CAMERA_FRAME, np.eye(4)
    edges = {child: (parent, at, turn) for parent, child, at, turn in robot_edges(Pose(), joints)}
    while name != "odom":
        name, at, turn = edges[name]
        frame = np.vstack((np.column_stack((turn.as_matrix(), at)), (0, 0, 0, 1))) @ frame
    assert frame == pytest.approx(camera_frame(joints), abs=1e-6)
