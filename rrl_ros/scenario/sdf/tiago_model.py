"""A TIAGo of simple shapes, on the real robot's joints."""

from xml.etree.ElementTree import Element

from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.tiago import BASE_RADIUS, JOINTS, WHEEL_RADIUS, WHEEL_SEPARATION, Joint
from rrl_ros.scenario.sdf.elements import (
    ALONG_X,
    ALONG_Y,
    add,
    box,
    capsule,
    collide,
    cylinder,
    ellipsoid,
    show,
    solid,
    sphere,
    weigh,
)

WHEELS = ("wheel_left_joint", "wheel_right_joint")
PALM = "arm_7_link"

_WHITE, _GREY, _BLACK, _ORANGE = "f4f4f2", "6d7278", "25272b", "f58220"
_MASSES = {"torso": 8.0, "arm": 1.0, "gripper": 0.1, "head": 0.6}


def robot_model(number: int) -> str:
    return f"tiago_{number}" if number else "tiago"


def add_tiago(world: Element, start: Pose, number: int) -> Element:
    model = add(world, "model", name=robot_model(number))
    add(model, "pose", (start.x, start.y, 0, 0, 0, start.yaw))
    _base(add(model, "link", name="base_footprint"))
    for name, side in zip(WHEELS, (1, -1), strict=True):
        at = (0.0, side * WHEEL_SEPARATION / 2, WHEEL_RADIUS)
        joint = Joint(name, "base_footprint", at, (0, 0, 0), (-1e16, 1e16), 15.0, 0.0)
        wheel = _mount(model, joint, (0, 1, 0))
        weigh(wheel, 1.8, (0.17, 0.04, 0.17))
        show(wheel, _BLACK, cylinder(WHEEL_RADIUS, 0.04, 0, 0, 0, *ALONG_Y))
        collide(wheel, sphere(WHEEL_RADIUS), friction=2.0)  # one contact point: it turns true
    links = {}
    for joint in JOINTS:
        links[joint.link] = link = _mount(model, joint, joint.slides or (0, 0, 1))
        weigh(link, _MASSES[joint.part], (0.15, 0.15, 0.15))
    _torso_and_head(links)
    _arm(links)
    return model


def _mount(model: Element, joint: Joint, axis: tuple[float, float, float]) -> Element:
    link = add(model, "link", name=joint.link)
    add(link, "pose", (*joint.xyz, *joint.rpy), relative_to=joint.parent)
    element = add(model, "joint", name=joint.name, type="prismatic" if joint.slides else "revolute")
    add(element, "parent", joint.parent)
    add(element, "child", joint.link)
    add(element, "axis/xyz", axis)
    # The controllers keep the limits. A joint that rests on one of the engine's would stick.
    add(element, "axis/limit/lower", joint.limits[0] - 0.01)
    add(element, "axis/limit/upper", joint.limits[1] + 0.01)
    add(element, "axis/limit/effort", 2000.0 if joint.part == "torso" else 60.0)
    return link


def _base(link: Element) -> None:
    weigh(link, 50.0, (0.48, 0.48, 0.3), -0.03, 0, 0.15)
    collide(link, cylinder(BASE_RADIUS, 0.26, 0, 0, 0.17))
    for x in (-0.2, 0.2):  # casters, a hair above the floor so that the wheels carry the weight
        collide(link, sphere(0.03, x, 0, 0.0302), friction=0.0)
    show(link, _WHITE, cylinder(BASE_RADIUS, 0.06, 0, 0, 0.06), cylinder(0.27, 0.15, 0, 0, 0.2))
    show(link, _BLACK, cylinder(0.25, 0.04, 0, 0, 0.105))
    show(link, _ORANGE, cylinder(0.272, 0.014, 0, 0, 0.255))
    show(link, _GREY, cylinder(0.26, 0.025, 0, 0, 0.285), box((0.17, 0.2, 0.62), -0.075, 0, 0.6))


def _torso_and_head(links: dict[str, Element]) -> None:
    torso, neck, head = (links[f"{name}_link"] for name in ("torso_lift", "head_1", "head_2"))
    solid(torso, _WHITE, box((0.2, 0.26, 0.5), -0.015, 0, -0.26))
    show(torso, _WHITE, cylinder(0.125, 0.13, 0.14, 0, -0.075))
    show(torso, _ORANGE, cylinder(0.128, 0.018, 0.14, 0, -0.11))
    show(torso, _GREY, box((0.28, 0.3, 0.02), -0.02, 0, 0))
    show(neck, _BLACK, cylinder(0.055, 0.12, 0, 0, 0.05))
    # head_2_link has x forward, y up and z to the right.
    show(head, _WHITE, ellipsoid((0.105, 0.09, 0.14), 0.01, 0.06, 0))
    show(head, _BLACK, capsule(0.04, 0.13, 0.075, 0.07, 0))
    for side in (-1, 1):
        show(head, _ORANGE, cylinder(0.04, 0.025, 0.01, 0.06, side * 0.128))
        show(head, "8fe3ff", cylinder(0.015, 0.01, 0.112, 0.072, side * 0.045, *ALONG_X))


def _arm(links: dict[str, Element]) -> None:
    arm = {number: links[f"arm_{number}_link"] for number in range(1, 8)}
    show(arm[1], _GREY, cylinder(0.055, 0.07, 0, 0, -0.02), box((0.12, 0.08, 0.06), 0.06, 0, -0.03))
    show(arm[2], _WHITE, capsule(0.05, 0.06, 0.04, 0, 0, *ALONG_X))
    show(arm[2], _ORANGE, cylinder(0.04, 0.115, 0, 0, 0))
    show(arm[3], _WHITE, capsule(0.05, 0.16, -0.005, -0.005, -0.11))
    collide(arm[3], cylinder(0.045, 0.16, 0, 0, -0.1))
    show(arm[4], _ORANGE, cylinder(0.045, 0.09, 0, 0, 0.012))
    show(arm[4], _WHITE, capsule(0.045, 0.11, -0.08, 0.015, 0.022, *ALONG_X))
    solid(arm[5], _GREY, cylinder(0.04, 0.13, 0, 0, 0.045))
    show(arm[6], _WHITE, sphere(0.046))
    show(arm[7], _GREY, cylinder(0.032, 0.1, 0, 0, 0.05))
    solid(arm[7], _BLACK, box((0.045, 0.11, 0.045), 0, 0, 0.1175))
    for joint in JOINTS:
        if joint.part == "gripper" and joint.slides:
            outwards = joint.slides[1]
            show(links[joint.link], _BLACK, box((0.02, 0.01, 0.085), 0, outwards * 0.005, 0.04))
            collide(links[joint.link], box((0.018, 0.007, 0.08), 0, outwards * 0.0065, 0.04))
