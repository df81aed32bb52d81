"""The one list of a run's processes, which `rrl run` and `ros2 launch` both start."""

import json
import re
import sys
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from rrl_ros.files import bundled

RESPAWN_LIMIT = 5
FLEET = "fleet"
"""The namespace of what its robots have in common."""
FLEET_LIMIT = 8
"""For one run: config/fastdds_loopback.xml lets 32 processes find each other."""
PLANNING_TIME = 10.0
FILM_FAULT = "fault in the film: "
"""The simulator logs this as it stops, with nothing after it if the film is saved."""


class Sim(StrEnum):
    GAZEBO = "gazebo"
    KINEMATIC = "kinematic"
    NONE = "none"


class Sensors(StrEnum):
    IDEAL = "ideal"
    RENDERED = "rendered"


class Localiser(StrEnum):
    OWN = "own"
    OUTSIDE = "outside"


class Navigation(StrEnum):
    OWN = "own"
    NAV2 = "nav2"


class Coordination(StrEnum):
    AUCTION = "auction"
    PLANNER = "planner"


@dataclass(frozen=True)
class RunOptions:
    sim: Sim = Sim.GAZEBO
    policy: Path | None = None
    seed: int = 0
    window: bool = False
    pace: float | None = None
    """The most times real time to run at; 0 is no limit. By default 1 with a window, else 0."""
    time_limit: float | None = None
    video: Path | None = None
    namespace: str | None = None
    log_level: str = "info"
    search_time: float | None = None
    """Seconds for each decision."""
    sensors: Sensors = Sensors.IDEAL
    stay: bool = False
    """Whether to stay on duty once the scenario's requests have ended."""
    memory: Path | None = None
    """Where the robot keeps what it learns."""
    job: Path | None = None
    """What to do instead of serving requests."""
    localiser: Localiser = Localiser.OWN
    navigation: Navigation = Navigation.OWN
    use_sim_time: bool | None = None
    """By default, whether one of our simulators runs."""
    rviz: bool = False
    coordination: Coordination = Coordination.AUCTION
    mapping: Path | None = None
    """It names the user's own PDDL, for the planner."""
    planning_time: float = PLANNING_TIME
    only: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    """The robots of a fleet whose nodes are all that this host runs, or that run elsewhere."""

    @property
    def is_networked(self) -> bool:
        """Whether it has to be heard by processes that are not its own."""
        return bool(self.sim == Sim.NONE or self.only or self.without)


def default_sensors(sim: Sim) -> Sensors:
    """Ideal sensors exist only in our simulators."""
    return Sensors.RENDERED if sim == Sim.NONE else Sensors.IDEAL


class Process(NamedTuple):
    name: str
    command: list[str]
    fatal: bool
    """Its exit ends the run. The others are started again, up to RESPAWN_LIMIT times."""
    narrates: bool = False
    """Its standard output is for the user."""
    robot: str = ""
    """In a fleet, whose it is."""


def namespace_for(robot: str) -> str:
    return robot if re.fullmatch(r"[A-Za-z]+[0-9]*(_[A-Za-z0-9]+)*", robot) else "robot"


def namespaces_for(robots: Sequence[str]) -> dict[str, str]:
    """In a fleet. No name that is kept has an underscore at its end."""
    return {
        name: name if namespace_for(name) == name != FLEET else f"robot_{number}_"
        for number, name in enumerate(robots, 1)
    }


class Roster:
    """The robot's nodes are given only `site`, which holds no hidden fact."""

    def __init__(self, folder: Path, robot: str | None, options: RunOptions) -> None:
        self._folder, self._site, self._options = folder, folder / "site", options
        self._namespace = (options.namespace or (namespace_for(robot) if robot else "")).strip("/")
        # Its own, so that a run in a folder that has been used before starts afresh.
        self._memory = options.memory or self._site / f"learned-{uuid.uuid4().hex[:8]}"

    def _ros_arguments(self, *, reads_clock: bool) -> list[str]:
        """Nodes that go by their sensors' stamps are spared our simulators' /clock."""
        options = self._options
        is_simulated = options.use_sim_time if options.sim == Sim.NONE else reads_clock
        return [
            *("--ros-args", "-r", f"__ns:=/{self._namespace}", "--log-level", options.log_level),
            *(("-p", "use_sim_time:=true") if is_simulated else ()),
        ]

    def _node(self, module: str, folder: Path, **settings: object) -> list[str]:
        flags = [
            f"--{key.replace('_', '-')}={value}"
            for key, value in settings.items()
            if value is not None
        ]
        program = [sys.executable, "-P", "-m", f"rrl_ros.nodes.{module}", str(folder)]
        return [*program, *flags, *self._ros_arguments(reads_clock=module == "job")]

    def world(self) -> list[Process]:
        options, folder = self._options, self._folder
        if options.sim == Sim.NONE:
            return []
        pace = float(options.window) if options.pace is None else options.pace
        settings: dict[str, object] = {"seed": options.seed, "pace": pace}
        if options.sim == Sim.GAZEBO:
            settings |= {"video": options.video, "sensors": options.sensors}
        module = "gazebo_bridge" if options.sim == Sim.GAZEBO else "kinematic_simulator"
        # A job ends the run itself, and the referee only counts collisions.
        limit, stay = (None, True) if options.job else (options.time_limit, options.stay or None)
        window = Process("gazebo_window", ["gz", "sim", "-g"], fatal=True)
        return [
            Process(f"{options.sim}_simulator", self._node(module, folder, **settings), fatal=True),
            *[window] * options.window,
            Process("referee", self._node("referee", folder, time_limit=limit, stay=stay), True),
        ]

    def robot(self) -> list[Process]:
        options, site = self._options, self._site
        senses = {"sensors": options.sensors, "localiser": options.localiser}
        # Our simulators keep in step with a topic, and would run ahead of an action's handshake.
        joints = "action" if options.sim == Sim.NONE else "topic"
        servers = self._node("action_servers", site, navigation=options.navigation, joints=joints)
        rviz = ["rviz2", "-d", str(bundled("config/rrl_ros.rviz"))]
        desk = self._node("desk", site, traces=options.sim == Sim.NONE or None)
        return [
            Process("desk", desk, fatal=False),
            Process("perception", self._node("perception", site, **senses), fatal=False),
            Process("action_servers", servers, fatal=False),
            *[Process("rviz", rviz + self._ros_arguments(reads_clock=True), True)] * options.rviz,
        ]

    def fleet(self, robots: Sequence[str], policy: Path) -> list[Process]:
        options, site = self._options, self._site
        settings = {"coordination": options.coordination, "seed": options.seed}
        module = self._node(
            "multi_agent", site, robots=json.dumps(robots), stay=options.stay or None, **settings
        )
        found = [
            Process("desk", self._node("desk", site), fatal=False),
            Process("multi_agent", module, fatal=False, narrates=True),
        ]
        for number, (robot, namespace) in enumerate(namespaces_for(robots).items()):
            memory = self._memory / namespace
            own = Roster(self._folder, None, replace(options, namespace=namespace, memory=memory))
            for node, more in (
                ("perception", {"sensors": options.sensors}),
                ("action_servers", {}),
                ("single_agent", own._thinking(policy)),
            ):
                command = own._node(node, self._folder / f"site-{number}", in_fleet=True, **more)
                found.append(
                    Process(f"{namespace}.{node}", command, False, node == "single_agent", robot)
                )
        return found

    def _thinking(self, policy: Path) -> dict[str, object]:
        options = self._options
        return {
            "policy": policy,
            "seed": options.seed,
            "search_time": options.search_time,
            "memory": self._memory,
        }

    def agent(self, policy: Path, *, deadlines: bool) -> list[Process]:
        settings = self._thinking(policy) | {"deadlines": deadlines or None}
        command = self._node("single_agent", self._site, **settings)
        return [Process("single_agent", command, fatal=False, narrates=True)]

    def job(self, file: Path, policy: Path, own_nodes: Mapping[str, list[str]]) -> list[Process]:
        options, ros = self._options, self._ros_arguments(reads_clock=True)
        ending = {"time_limit": options.time_limit, "stay": options.stay or None}
        command = self._node("job", self._folder, job=file, **self._thinking(policy), **ending)
        return [
            Process("job", command, fatal=True, narrates=True),
            *(
                Process(f"job_{name}", words + ros, fatal=False, narrates=True)
                for name, words in own_nodes.items()
            ),
        ]
