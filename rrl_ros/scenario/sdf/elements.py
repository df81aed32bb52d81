"""Building blocks of SDF."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, SubElement


def add(parent: Element, path: str, value: Any = None, **attributes: str) -> Element:
    """A new element at the end of `path`, such as `axis/limit/lower`; its parents are reused."""
    *parents, tag = path.split("/")
    for name in parents:
        found = parent.find(name)
        parent = SubElement(parent, name) if found is None else found
    element = SubElement(parent, tag, attributes)
    if value is not None:
        element.text = _text(value)
    return element


def _text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return " ".join(map(_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.9g}" if isinstance(value, float) else str(value)


class Shape(NamedTuple):
    kind: str
    dimensions: dict[str, Any]
    pose: tuple[float, ...]


def box(size: Sequence[float], *pose: float) -> Shape:
    return Shape("box", {"size": tuple(size)}, pose)


def cylinder(radius: float, length: float, *pose: float) -> Shape:
    return Shape("cylinder", {"radius": radius, "length": length}, pose)


def capsule(radius: float, length: float, *pose: float) -> Shape:
    return Shape("capsule", {"radius": radius, "length": length}, pose)


def sphere(radius: float, *pose: float) -> Shape:
    return Shape("sphere", {"radius": radius}, pose)


def ellipsoid(radii: Sequence[float], *pose: float) -> Shape:
    return Shape("ellipsoid", {"radii": tuple(radii)}, pose)


ALONG_X, ALONG_Y = (0.0, math.pi / 2, 0.0), (math.pi / 2, 0.0, 0.0)
"""Orientations that lay a cylinder on its side."""


def shaped(link: Element, tag: str, shape: Shape) -> Element:
    element = add(link, tag, name=f"{tag}_{len(link)}")
    add(element, "pose", (*shape.pose, 0, 0, 0, 0, 0, 0)[:6])
    for key, value in shape.dimensions.items():
        add(element, f"geometry/{shape.kind}/{key}", value)
    return element


def show(link: Element, colour: str, *shapes: Shape) -> None:
    """`colour` is six hexadecimal digits."""
    rgba = (*((channel / 255) ** 2.2 for channel in bytes.fromhex(colour)), 1)
    for shape in shapes:
        visual = shaped(link, "visual", shape)
        add(visual, "material/ambient", rgba)
        add(visual, "material/diffuse", rgba)
        add(
            visual, "material/emissive", (*(0.18 * channel for channel in rgba[:3]), 1)
        )  # soft shade


def collide(link: Element, shape: Shape, friction: float = 1.0) -> None:
    collision = shaped(link, "collision", shape)
    add(collision, "surface/friction/ode/mu", friction)
    add(collision, "surface/friction/ode/mu2", friction)


def solid(link: Element, colour: str, shape: Shape) -> None:
    show(link, colour, shape)
    collide(link, shape)


def weigh(link: Element, mass: float, size: Sequence[float], *centre: float) -> None:
    """The inertia of an even box."""
    add(link, "inertial/pose", (*centre, 0, 0, 0, 0, 0, 0)[:6])
    add(link, "inertial/mass", mass)
    for axis, side in zip("xyz", size, strict=True):
        across = sum(each**2 for each in size) - side**2
        add(link, f"inertial/inertia/i{axis}{axis}", mass * across / 12)


def plugin(parent: Element, system: str) -> Element:
    """`system` is as in its file's name, such as `scene-broadcaster`."""
    name = f"gz::sim::systems::{system.title().replace('-', '')}"
    return add(parent, "plugin", filename=f"gz-sim-{system}-system", name=name)
