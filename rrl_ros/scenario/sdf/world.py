"""Walls, furniture, people and items around the robot."""

import re
from itertools import cycle
from pathlib import Path
from xml.etree.ElementTree import Element, indent, tostring

from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.sensing.markers import Markers
from rrl_ros.robot.sensing.scan_matching import LEG_RADIUS, legs
from rrl_ros.robot.surfaces import person_boxes
from rrl_ros.robot.tiago import ITEM_SIZE
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.sdf.elements import (
    ALONG_X,
    Shape,
    add,
    box,
    capsule,
    collide,
    cylinder,
    ellipsoid,
    plugin,
    show,
    solid,
    sphere,
    weigh,
)
from rrl_ros.scenario.sdf.rendering import add_sensors, mark_item, mark_person, write_textures
from rrl_ros.scenario.sdf.tiago_model import PALM, add_tiago
from rrl_ros.scenario.sdf.walls import walls_stl

WORLD = "world.sdf"
PHYSICS_STEP = 0.01
FILM_CAMERA = "film_camera"
FILM_SIZE = (1152, 648)
FILM_FIELD = 0.85

_WALLS = "walls.stl"
_OFFSTAGE = -50.0
"""The height at which an obstacle waits until it is placed."""
_ITEM_COLOURS = ("e63946", "2a7de1", "ffc300", "2bb673", "b04fd6", "ff7b29")
_LOOKS = (
    ("2f7fc1", "f0c8a0", "4a3020"),
    ("d9534f", "8d5a3b", "1c1c1c"),
    ("43a17a", "e8b890", "c9953a"),
)
"""Shirt, skin and hair."""


def model_name(kind: str, number: int, name: str) -> str:
    """Distinct, and free of what Gazebo gives a meaning to, such as `::`."""
    return f"{kind}_{number}_{re.sub(r'[^A-Za-z0-9]+', '_', name)}"


def grip_topic(robot_number: int, item_number: int, *, attach: bool) -> str:
    return f"/grip/robot_{robot_number}/item_{item_number}/{'attach' if attach else 'detach'}"


def write_world(
    scenario: Scenario,
    folder: Path,
    *,
    window: bool = False,
    filmed: bool = False,
    rendered: bool = False,
) -> None:
    (folder / _WALLS).write_bytes(walls_stl(scenario.site.floor))
    markers = scenario.site.markers if rendered else None
    if markers:
        write_textures(markers, folder)
    text = _world_sdf(scenario, markers, window=window, filmed=filmed)
    (folder / WORLD).write_text(text, encoding="utf-8")


def _world_sdf(scenario: Scenario, markers: Markers | None, *, window: bool, filmed: bool) -> str:
    """With `markers`, the robot's sensors are rendered."""
    briefing, truth = scenario.site.briefing, scenario.truth
    root = Element("sdf", version="1.9")
    world = add(root, "world", name="scenario")
    _setting(world, window=window, filmed=filmed, rendered=bool(markers))
    _building(world, scenario.site.floor)
    for number, (name, table) in enumerate(briefing.tables.items()):
        _table(_fixture(world, model_name("table", number, name), table.box.pose), table.box)
    for number, (name, piece) in enumerate(briefing.furniture.items()):
        link = _fixture(world, model_name("furniture", number, name), piece.pose)
        solid(link, truth.colours[name], _upright(piece._replace(pose=Pose())))
    for number, ((name, pose), look) in enumerate(zip(truth.people.items(), cycle(_LOOKS))):
        _person(link := _fixture(world, model_name("person", number, name), pose), *look)
        if markers:
            mark_person(link, name, markers)
    for number, (name, obstacle) in enumerate(truth.obstacles.items()):
        link = _fixture(world, model_name("obstacle", number, name), Pose(), z=_OFFSTAGE)
        solid(link, "b08d57", _upright(obstacle._replace(pose=Pose())))
    robots = [add_tiago(world, each.start, n) for n, each in enumerate(truth.robots.values())]
    if markers:
        add_sensors(robots[0])
    for number, (item, colour) in enumerate(zip(truth.items, cycle(_ITEM_COLOURS))):
        model = add(world, "model", name=model_name("item", number, item.name))
        add(model, "pose", (*item.position, 0, 0, item.pose.yaw))
        link = add(model, "link", name="body")
        weigh(link, 0.1, [ITEM_SIZE] * 3)
        solid(link, colour, box([ITEM_SIZE] * 3))
        if markers:
            mark_item(link, item.name, markers)
        for own, robot in enumerate(robots):
            grip = plugin(robot, "detachable-joint")
            add(grip, "parent_link", PALM)
            add(grip, "child_model", model.get("name"))
            add(grip, "child_link", "body")
            add(grip, "attach_topic", grip_topic(own, number, attach=True))
            add(grip, "detach_topic", grip_topic(own, number, attach=False))
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def _setting(world: Element, *, window: bool, filmed: bool, rendered: bool) -> None:
    physics = add(world, "physics", name="default", type="dart")
    add(physics, "max_step_size", PHYSICS_STEP)
    add(physics, "real_time_factor", 0)  # the node sets the pace
    plugin(world, "physics")
    if window:
        plugin(world, "scene-broadcaster")
    add(world, "scene/ambient", (0.75, 0.75, 0.75, 1))
    add(world, "scene/background", (0.75, 0.8, 0.86, 1))
    add(world, "scene/grid", False)
    for name, direction, strength in (
        ("sun", (0.35, 0.45, -1), 0.8),
        ("fill", (-0.6, -0.4, -0.5), 0.4),
    ):
        light = add(world, "light", name=name, type="directional")
        add(light, "direction", direction)
        add(light, "diffuse", (strength, strength, strength, 1))
        add(light, "cast_shadows", name == "sun" and not rendered)
    if filmed or rendered:
        add(plugin(world, "sensors"), "render_engine", "ogre2")
    if filmed:
        sensor = add(_fixture(world, FILM_CAMERA, Pose()), "sensor", name="camera", type="camera")
        add(sensor, "topic", f"/{FILM_CAMERA}")
        add(sensor, "camera/triggered", True)
        add(sensor, "camera/trigger_topic", f"/{FILM_CAMERA}/trigger")
        add(sensor, "camera/horizontal_fov", FILM_FIELD)
        add(sensor, "camera/image/width", FILM_SIZE[0])
        add(sensor, "camera/image/height", FILM_SIZE[1])


def _fixture(world: Element, name: str, pose: Pose, z: float = 0.0) -> Element:
    model = add(world, "model", name=name)
    add(model, "static", True)
    add(model, "pose", (pose.x, pose.y, z, 0, 0, pose.yaw))
    return add(model, "link", name="body")


def _upright(each: Box) -> Shape:
    x, y, yaw = each.pose
    return box((each.length, each.width, each.height), x, y, each.height / 2, 0, 0, yaw)


def _building(world: Element, floor: Floor) -> None:
    link = _fixture(world, "building", floor.origin)
    length, width = (cells * floor.resolution for cells in floor.walls.shape)
    show(link, "d9c7ab", box((length, width, 0.1), length / 2, width / 2, -0.05))
    collide(link, box((length + 4, width + 4, 1.0), length / 2, width / 2, -0.5), friction=2.0)
    if floor.walls.any():
        solid(link, "eceae6", Shape("mesh", {"uri": _WALLS}, ()))


def _table(link: Element, table: Box) -> None:
    collide(link, _upright(table._replace(pose=Pose())))
    show(link, "a9744a", box((table.length, table.width, 0.04), 0, 0, table.height - 0.02))
    for x, y in legs(table._replace(pose=Pose())).tolist():
        show(
            link, "3d3a38", cylinder(LEG_RADIUS, table.height - 0.04, x, y, table.height / 2 - 0.02)
        )


def _person(link: Element, shirt: str, skin: str, hair: str) -> None:
    body, tray = person_boxes(Pose())
    for each in (body, tray):
        collide(link, _upright(each))
    show(
        link, "c9ccd1", box((tray.length, tray.width, 0.015), tray.pose.x, 0, tray.height - 0.0075)
    )
    show(
        link,
        shirt,
        ellipsoid((0.115, 0.18, 0.34), 0, 0, 1.12),
        capsule(0.075, 0.22, 0, 0, 1.35, 1.57),
    )
    show(
        link, skin, ellipsoid((0.095, 0.085, 0.11), 0.01, 0, 1.57), cylinder(0.04, 0.1, 0, 0, 1.45)
    )
    show(link, hair, ellipsoid((0.098, 0.095, 0.1), -0.015, 0, 1.6))
    for side in (-1, 1):
        show(link, "2e3a52", capsule(0.075, 0.75, 0, side * 0.085, 0.5))
        show(link, "222222", box((0.22, 0.09, 0.07), 0.03, side * 0.085, 0.035))
        show(link, shirt, capsule(0.045, 0.38, 0.01, side * 0.2, 1.14))
        show(link, skin, capsule(0.033, 0.2, 0.11, side * 0.215, 0.87, 0, ALONG_X[1] + 0.5))
        show(link, "222222", sphere(0.011, 0.097, side * 0.033, 1.58))
