"""What rendered sensors add to a world: the camera, the laser, and markers for them to see."""

import math
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element

from PIL import Image

from rrl_ros.robot.sensing.markers import ITEM_MARKER, PERSON_MARKER, VEST, VEST_HEIGHT, Markers
from rrl_ros.robot.sensing.mounts import LASER_HEIGHT
from rrl_ros.robot.sensing.pictures import WITH_MARGIN, picture
from rrl_ros.robot.tiago import CAMERA_FIELD, CAMERA_OFFSET, ITEM_SIZE, LASER, LASER_FIELD
from rrl_ros.scenario.sdf.elements import Shape, add, shaped

CAMERA_TOPIC, LASER_TOPIC = "/head_camera", "/laser"
IMAGE_SIZE = (640, 480)
SCAN_PERIOD = 0.2

_BEAMS = 600
_TO_LASER, _ALL = 1, 0xFFFF
"""Bits of a visual's visibility."""
_SQUARE = "square.obj"
_SQUARE_MESH = """\
v 0 -0.5 -0.5\nv 0 0.5 -0.5\nv 0 0.5 0.5\nv 0 -0.5 0.5
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
vn 1 0 0
f 1/1/1 2/2/1 3/3/1\nf 1/1/1 3/3/1 4/4/1
"""
"""It faces along x, and a picture on it is upright."""
_PROUD = 0.0002


def add_sensors(robot: Element) -> None:
    links = {link.get("name"): link for link in robot.iter("link")}
    camera = add(links["head_2_link"], "sensor", name="head_camera", type="camera")
    add(camera, "pose", (*CAMERA_OFFSET, -math.pi / 2, 0, 0))
    add(camera, "topic", CAMERA_TOPIC)
    for key, value in {
        "triggered": True,
        "trigger_topic": f"{CAMERA_TOPIC}/trigger",
        "horizontal_fov": CAMERA_FIELD[0],
        "image/width": IMAGE_SIZE[0],
        "image/height": IMAGE_SIZE[1],
        "image/anti_aliasing": 0,
        "clip/near": 0.1,
        "clip/far": 30,
    }.items():
        add(camera, f"camera/{key}", value)
    laser = add(links["base_footprint"], "sensor", name="laser", type="gpu_lidar")
    add(laser, "pose", (LASER.x, LASER.y, LASER_HEIGHT, 0, 0, LASER.yaw))
    add(laser, "topic", LASER_TOPIC)
    add(laser, "update_rate", 1 / SCAN_PERIOD)
    for key, value in {
        "scan/horizontal/samples": _BEAMS,
        "scan/horizontal/min_angle": -LASER_FIELD / 2,
        "scan/horizontal/max_angle": LASER_FIELD / 2,
        "range/min": 0.05,
        "range/max": 12,
        "visibility_mask": _TO_LASER,
    }.items():
        add(laser, f"lidar/{key}", value)
    hide_from_laser(robot)


def hide_from_laser(part: Element, above: float = -math.inf) -> None:
    """The laser pays for every visual in its field, even those that its plane does not cut."""
    for visual in part.iter("visual"):
        if float(visual.findtext("pose", "").split()[2]) > above:
            add(visual, "visibility_flags", _ALL - _TO_LASER)


def mark_item(link: Element, name: str, table: Markers) -> None:
    out = ITEM_SIZE / 2 + _PROUD
    sides = [(0.0, quarter * math.pi / 2) for quarter in range(4)]
    for pitch, yaw in (*sides, *product((-math.pi / 2, math.pi / 2), [0.0])):
        x, y = (out * math.cos(pitch) * part(yaw) for part in (math.cos, math.sin))
        _marker(link, table.items[name], ITEM_MARKER, x, y, -out * math.sin(pitch), 0, pitch, yaw)
    hide_from_laser(link)


def mark_person(link: Element, name: str, table: Markers) -> None:
    for marker, (x, y, yaw) in zip(table.people[name], VEST.values(), strict=True):
        _marker(link, marker, PERSON_MARKER, x, y, VEST_HEIGHT, 0, 0, yaw)
    hide_from_laser(link, above=0.7)


def _marker(link: Element, marker: int, side: float, *pose: float) -> None:
    side *= WITH_MARGIN
    visual = shaped(link, "visual", Shape("mesh", {"uri": _SQUARE, "scale": (1, side, side)}, pose))
    add(visual, "material/ambient", (1, 1, 1, 1))
    add(visual, "material/diffuse", (1, 1, 1, 1))
    add(visual, "material/pbr/metal/albedo_map", _texture(marker))
    add(visual, "material/pbr/metal/metalness", 0)
    add(visual, "material/pbr/metal/roughness", 1)


def _texture(marker: int) -> str:
    return f"marker_{marker}.png"


def write_textures(table: Markers, folder: Path) -> None:
    (folder / _SQUARE).write_text(_SQUARE_MESH, encoding="utf-8")
    for marker in (*table.items.values(), *(each for ids in table.people.values() for each in ids)):
        Image.fromarray(picture(marker)).convert("RGB").save(folder / _texture(marker))
