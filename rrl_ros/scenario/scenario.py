"""A scenario, checked and laid out. It holds the truth, of which a robot gets only `site`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from rrl_ros.documents import Document
from rrl_ros.domains.service_robot import Errand, job
from rrl_ros.errors import InputError, did_you_mean
from rrl_ros.files import beside
from rrl_ros.rddl.problem import Problem
from rrl_ros.robot.geometry import Box, Pose, Sort, Thing
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.sensing.markers import MarkerError, Markers, assign_markers
from rrl_ros.robot.site import Briefing, Site, load_site
from rrl_ros.robot.surfaces import Surface, person_boxes, tray_surface
from rrl_ros.scenario.faults import Fault, lay_out_faults
from rrl_ros.scenario.maps import open_floor, read_map
from rrl_ros.scenario.overlaps import without_specks_under
from rrl_ros.scenario.placement import Placement
from rrl_ros.scenario.schema import NODES, ScenarioFile


class Wish(NamedTuple):
    """One item of a request."""

    id: str
    item: str
    to: str
    by: str | None
    at: float
    within: float | None
    together: bool = False
    """With the request's other items."""


class Member(NamedTuple):
    """A robot of a fleet."""

    start: Pose
    speed: float
    skills: tuple[str, ...]


@dataclass(frozen=True)
class Truth:
    people: dict[str, Pose]
    items: list[Thing]
    wishes: list[Wish]
    colours: dict[str, str]
    obstacles: dict[str, Box] = field(default_factory=dict)
    """Boxes that the robot is not told of. None is in the world until a fault places it."""
    faults: list[Fault] = field(default_factory=list)
    robots: dict[str, Member] = field(default_factory=dict)


@dataclass(frozen=True)
class Scenario:
    site: Site
    truth: Truth

    @property
    def is_fleet(self) -> bool:
        return len(self.truth.robots) > 1

    @property
    def surfaces(self) -> dict[str, Surface]:
        return self.surfaces_with(())

    @property
    def boxes(self) -> list[Box]:
        return self.site.boxes + self.unmapped(())

    def people_with(self, others: Sequence[Thing]) -> dict[str, Pose]:
        """`others` are the people and the obstacles that faults have moved or brought."""
        return self.truth.people | {o.name: o.pose for o in others if o.sort == Sort.PERSON}

    def obstacles_with(self, others: Sequence[Thing]) -> list[Box]:
        return [self.truth.obstacles[o.name] for o in others if o.sort == Sort.OBSTACLE]

    def surfaces_with(self, others: Sequence[Thing]) -> dict[str, Surface]:
        trays = {name: tray_surface(pose) for name, pose in self.people_with(others).items()}
        return self.site.briefing.tables | trays

    def unmapped(self, others: Sequence[Thing]) -> list[Box]:
        people = [box for pose in self.people_with(others).values() for box in person_boxes(pose)]
        return people + self.obstacles_with(others)

    def problem(self) -> Problem:
        """The RDDL instance, hidden facts included. There an item has one goal: its first."""
        briefing = self.site.briefing
        first = {wish.item: wish for wish in sorted(self.truth.wishes, key=lambda w: w.at)[::-1]}
        errands = [Errand(wish.item, wish.to, wish.by) for wish in reversed(first.values())]
        tables, people = list(briefing.tables), list(self.truth.people)
        return job(briefing.robot, tables, people, briefing.items, errands)

    def site_of(self, robot: str) -> Site:
        briefing = replace(self.site.briefing, robot=robot, **self.truth.robots[robot]._asdict())
        return replace(self.site, briefing=briefing)

    def save(self, folder: Path) -> None:
        """In a fleet, each robot has a folder of its own beside the common one."""
        self.site.save(folder / "site")
        for number, robot in enumerate(self.truth.robots if self.is_fleet else ()):
            self.site_of(robot).save(folder / f"site-{number}")
        (folder / "truth.json").write_bytes(TypeAdapter(Truth).dump_json(self.truth))


def load_scenario(folder: Path) -> Scenario:
    truth = TypeAdapter(Truth).validate_json((folder / "truth.json").read_bytes())
    return Scenario(load_site(folder / "site"), truth)


def read_scenario(path: Path) -> Scenario:
    """The site is that of the first robot."""
    document = Document(path)
    spec = document.read(ScenarioFile)
    _check_names(spec, document)
    _check_faults(spec, document)
    wishes = _wishes(spec, document)
    floor = _floor(spec, document)
    brought = {*spec.items.items(), *((wish.item, wish.to) for wish in wishes)}
    brought |= {
        (each.move, each.to) for each in spec.faults if each.move and isinstance(each.to, str)
    }
    placement = Placement(spec, floor, document, Counter(place for _, place in brought))

    items, filled = [], Counter[str]()
    for item, place in spec.items.items():
        surface, slots = placement.workplaces[place]
        x, y, z = slots[filled[place]].tolist()
        items.append(Thing(Sort.ITEM, item, Pose(x, y, surface.stand.yaw), z))
        filled[place] += 1
    robots = {  # no skill is of any use without `localise`
        name: Member(each.pose, each.speed or spec.timing.speed, (*each.can, "localise"))
        for name, each in spec.robots.items()
    }
    name, robot = next(iter(robots.items()))
    briefing = Briefing(
        robot=name,
        **robot._asdict(),
        tables={table: placement.workplaces[table].surface for table in spec.tables},
        furniture={name: piece.box for name, piece in spec.furniture.items()},
        people=tuple(each for each in spec.people if spec.roster or each in spec.items.values()),
        items=dict(spec.items),
        durations=spec.timing.model_dump(exclude={"speed"}, exclude_none=True),
        roster=spec.roster,
    )
    colours = {name: piece.colour.lstrip("#") for name, piece in spec.furniture.items()}
    faults, obstacles = lay_out_faults(spec, placement, document)
    truth = Truth(placement.people, items, wishes, colours, obstacles, faults, robots)
    return Scenario(Site(floor, briefing, _markers(spec, document)), truth)


def _markers(spec: ScenarioFile, document: Document) -> Markers:
    try:
        return assign_markers(spec.items, spec.people, spec.markers)
    except MarkerError as error:
        raise InputError(error.cause, document.at("markers", error.name)) from None


def _floor(spec: ScenarioFile, document: Document) -> Floor:
    boxes = [each.box for each in (spec.tables | spec.furniture).values()]
    if spec.map is None:
        points = [each.at[:2] for each in (*spec.robots.values(), *spec.people.values())]
        corners = [box.outline(spacing=1e3) for box in boxes]
        return open_floor(np.vstack((points, *corners)), document.at())
    path = beside(document.path, spec.map)
    if not path.is_file():
        raise InputError(f"there is no map at {path}", document.at("map"))
    if path.suffix.lower() in (".pgm", ".png", ".bmp", ".jpg"):
        raise InputError("name the map's YAML file here, not its image", document.at("map"))
    return without_specks_under(read_map(path), boxes)


def _check_names(spec: ScenarioFile, document: Document) -> None:
    sections: dict[str, str] = {}
    for section in ("robots", "tables", "furniture", "people", "items"):
        for name in getattr(spec, section):
            if sections.setdefault(name, section) != section:
                cause = f"the name '{name}' is already used under '{sections[name]}'"
                raise InputError(cause, document.at(section, name))

    def require(name: str, known: list[str], what: str, *keys: str | int) -> None:
        if name not in known:
            hint = (
                f"; it is listed under '{sections[name]}'"
                if name in sections
                else did_you_mean(name, known)
            )
            raise InputError(f"there is no {what} called '{name}'{hint}", document.at(*keys))

    places = [*spec.tables, *spec.people]
    for item, place in spec.items.items():
        require(place, places, "table or person", "items", item)
    for number, order in enumerate(spec.requests):
        require(order.to, places, "table or person", "requests", number, "to")
        if order.by:
            require(order.by, list(spec.people), "person", "requests", number, "by")
        for item in order.bring:
            require(item, list(spec.items), "item", "requests", number, "bring")
        if len(set(order.bring)) < len(order.bring):
            raise InputError("an item is listed twice", document.at("requests", number, "bring"))
        if order.together and len(order.bring) > len(spec.robots):
            cause = f"bringing {len(order.bring)} items together takes as many robots"
            raise InputError(cause, document.at("requests", number, "together"))
    for name in spec.markers:
        require(name, [*spec.items, *spec.people], "item or person", "markers", name)
    subjects = {"drop": "items", "move": "items", "walk": "people"}
    subjects |= {"kidnap": "robots", "stall": "robots"}
    for number, fault in enumerate(spec.faults):
        if fault.kind in subjects:
            section = subjects[fault.kind]
            noun = {"people": "person"}.get(section, section[:-1])
            name, known = getattr(fault, fault.kind), list(getattr(spec, section))
            require(name, known, noun, "faults", number, fault.kind)
        if isinstance(fault.to, str):
            require(fault.to, places, "table or person", "faults", number, "to")


def _check_faults(spec: ScenarioFile, document: Document) -> None:
    is_fleet = len(spec.robots) > 1
    victims = [*NODES, *("multi_agent", *spec.robots) * is_fleet]
    for number, fault in enumerate(spec.faults):
        cause = ""
        if is_fleet and fault.kind not in ("kill", "stall", "miss"):
            cause = f"'{fault.kind}' is for one robot; a fleet takes 'kill', 'stall' and 'miss'"
        elif fault.kill and fault.kill not in victims:
            cause = f"what can be killed is one of {', '.join(victims)}"
        elif fault.kill and fault.until and fault.kill not in spec.robots:
            cause = "'until' does not go with 'kill' of a node, which is restarted at once"
        if cause:
            raise InputError(cause, document.at("faults", number, fault.kind))


def _wishes(spec: ScenarioFile, document: Document) -> list[Wish]:
    given = Counter(order.id for order in spec.requests)
    wishes = []
    for number, order in enumerate(spec.requests):
        if order.id and given[order.id] > 1:
            raise InputError(
                f"the id '{order.id}' is given twice", document.at("requests", number, "id")
            )
        name = order.id or f"request-{number + 1}"
        while not order.id and name in given:
            name += "+"
        wishes += [
            Wish(name, item, order.to, order.by, order.at, order.within, order.together)
            for item in order.bring
        ]
    return wishes
