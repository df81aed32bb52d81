"""What RViz shows: the map, and markers for all that the robot believes in."""

import math
from array import array
from collections.abc import Iterator, Sequence

import numpy as np
from geometry_msgs.msg import Point, Vector3
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from rrl_ros.nodes.frames import to_pose
from rrl_ros.nodes.messages import header
from rrl_ros.nodes.shell import STATE
from rrl_ros.robot.arm.kinematics import camera_position, grasp_frame, link_frames
from rrl_ros.robot.geometry import Box, Pose, Sort, Thing
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.site import Briefing
from rrl_ros.robot.surfaces import person_boxes
from rrl_ros.robot.tiago import BASE_HEIGHT, BASE_RADIUS, ITEM_SIZE, REACH

_PERIOD = 0.2
_COLOURS = {
    "robot": "f58220", "tables": "a9744a", "furniture": "8a8f98", "people": "2f7fc1",
    "items": "2bb673", "obstacles": "e63946", "names": "202020",
}  # fmt: skip


def publish_map(node: Node, floor: Floor) -> None:
    grid = OccupancyGrid(header=header(0))
    grid.info.resolution, grid.info.origin = floor.resolution, to_pose(floor.origin)
    grid.info.width, grid.info.height = floor.walls.shape
    occupancy = np.select((floor.walls, floor.free), (100, 0), -1).astype(np.int8)
    grid.data = array("b", occupancy.T.tobytes())
    node.create_publisher(OccupancyGrid, "map", STATE).publish(grid)


class Display:
    def __init__(self, node: Node, briefing: Briefing) -> None:
        self._briefing, self._shown_at = briefing, -math.inf
        self._publisher = node.create_publisher(MarkerArray, "markers", 1)

    def show(self, reading: Reading, things: Sequence[Thing]) -> None:
        """It costs nothing while nobody listens."""
        is_due = abs(reading.time - self._shown_at) > 0.95 * _PERIOD
        if is_due and self._publisher.get_subscription_count():
            self._shown_at = reading.time
            markers = [*_robot(reading), *self._furnishings(), *_things(things)]
            for number, marker in enumerate(markers):
                marker.id = number
            self._publisher.publish(
                MarkerArray(markers=[Marker(action=Marker.DELETEALL), *markers])
            )

    def _furnishings(self) -> Iterator[Marker]:
        for name, table in self._briefing.tables.items():
            yield from (_box("tables", table.box), _name(name, table.box.pose, table.box.height))
        yield from (_box("furniture", each) for each in self._briefing.furniture.values())


def _robot(reading: Reading) -> Iterator[Marker]:
    pose, posture = reading.pose, reading.joints[REACH]
    base = (2 * BASE_RADIUS, 2 * BASE_RADIUS, BASE_HEIGHT)
    yield _marker("robot", Marker.CYLINDER, pose, BASE_HEIGHT / 2, base)
    x, y, z = pose.carry(camera_position(reading.joints))
    yield _marker("robot", Marker.SPHERE, Pose(x, y), z, (0.2, 0.2, 0.2))
    links = link_frames(posture)[:, :3, 3]
    limbs = np.vstack(((links[0, 0], 0, BASE_HEIGHT), links, grasp_frame(posture)[:3, 3]))
    yield _marker("robot", Marker.LINE_STRIP, pose, 0, (0.08, 0, 0), limbs.tolist())
    if len(reading.obstacles):
        points = np.pad(reading.obstacles, ((0, 0), (0, 1))).tolist()
        yield _marker("obstacles", Marker.SPHERE_LIST, pose, 0.1, (0.05, 0.05, 0.05), points)


def _things(things: Sequence[Thing]) -> Iterator[Marker]:
    for thing in things:
        if thing.sort == Sort.PERSON:
            body, tray = person_boxes(thing.pose)
            yield from (_box("people", body), _box("people", tray))
            yield _name(thing.name, thing.pose, body.height)
        elif thing.sort == Sort.ITEM:
            yield _marker("items", Marker.CUBE, thing.pose, thing.z, [ITEM_SIZE] * 3)
            yield _name(thing.name, thing.pose, thing.z + 0.1)


def _box(group: str, box: Box) -> Marker:
    return _marker(group, Marker.CUBE, box.pose, box.height / 2, box[1:])


def _name(text: str, pose: Pose, above: float) -> Marker:
    marker = _marker("names", Marker.TEXT_VIEW_FACING, pose, above + 0.15, (0, 0, 0.15))
    marker.text = text
    return marker


def _marker(
    group: str, shape: int, pose: Pose, z: float, size: Sequence[float],
    points: Sequence[Sequence[float]] = (),
) -> Marker:  # fmt: skip
    red, green, blue = (channel / 255 for channel in bytes.fromhex(_COLOURS[group]))
    length, width, height = map(float, size)
    return Marker(
        header=header(0),  # whenever
        ns=group,
        type=shape,
        pose=to_pose(pose, z),
        scale=Vector3(x=length, y=width, z=height),
        color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
        points=[Point(x=x, y=y, z=z) for x, y, z in points],
    )
