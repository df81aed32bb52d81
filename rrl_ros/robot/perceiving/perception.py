"""Turns sensor readings into facts."""

from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.assignment import LEASE, Assignment
from rrl_ros.robot.geometry import wrap
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.perceiving.evidence import Steady
from rrl_ros.robot.perceiving.tracking import Memory, Tracker
from rrl_ros.robot.perceiving.whereabouts import FLOOR, Whereabouts
from rrl_ros.robot.senses import Reading, Request, Requests
from rrl_ros.robot.site import Briefing

_LONGEST_DOUBT = 6.0
"""Seconds for which an estimate may be neither trusted nor lost: about a turn on the spot."""
_RECENT = 60.0
"""An item that should already be where it is wanted is looked at, unless seen this recently."""
_AT_A_PLACE = 0.25
"""Further than this from every stand, the robot is at the waypoint that has its own name."""


class Perception:
    def __init__(self, briefing: Briefing, memory: Memory | None = None) -> None:
        self._briefing = briefing
        self.memory = memory or Memory(Whereabouts(dict(briefing.items)))
        self._tracker = Tracker(briefing, self.memory)
        self._here, self._localised = Steady[str](), Steady[bool]()
        self._trusted_at = 0.0
        self._assignment = Assignment()

    def hear(self, assignment: Assignment) -> None:
        """It takes the fleet's word for what it has not seen itself, or not as lately."""
        before, self._assignment, items = self._assignment, assignment, self.memory.items
        for person in assignment.people:
            if person.name not in self.memory.seen and person not in before.people:
                self._tracker.hear_of(person)
        for item in {each.item for each in {*assignment.orders.known} - {*before.orders.known}}:
            if assignment.source and assignment.moved_at > items.found_at.get(item, 0.0):
                items.find(item, assignment.source, assignment.moved_at)
                self.memory.seen.pop(item, None)

    def orders(self, time: float) -> Requests:
        """The fleet's. Once they lapse, it keeps only to an item that it has begun on."""
        orders = self._assignment.orders
        if time < self._assignment.time + LEASE or self._tracker.held:
            return orders
        return Requests(known=tuple(each for each in orders.known if each in self.memory.served))

    def update(self, reading: Reading, requests: Requests) -> Beliefs:
        memory, items = self.memory, self.memory.items
        self._tracker.update(reading, self._here.value or self._briefing.robot)
        here = self._locate(reading)
        memory.called.update(requests.callers)
        latest = self._review(reading, requests)
        facts = {
            *self._about_the_robot(reading, here),
            *self._about_people(requests),
            *self._about_items(latest, here),
        }
        return Beliefs(
            reading.time,
            frozenset(facts),
            tuple(memory.seen.values()),
            open_requests=tuple(each for each in requests.known if each not in memory.served),
            served=tuple(each for each in requests.known if each in memory.served),
            lost=tuple((item, items.why_lost(item)) for item in items.lost_at if item in latest),
            pose=reading.pose,
            berth=self._assignment.berth if {*requests.known} - memory.served else None,
        )

    def _locate(self, reading: Reading) -> str:
        pose, surfaces, berth = reading.pose, self._tracker.surfaces, self._assignment.berth
        if berth and berth.place in surfaces:
            surfaces = surfaces | {berth.place: berth.at(surfaces[berth.place])}
        offsets = {
            name: pose.distance(stand) + 0.5 * abs(wrap(pose.yaw - stand.yaw))
            for name, (_, stand) in surfaces.items()
        } | {self._briefing.robot: _AT_A_PLACE}
        if self._here.value not in offsets:  # that person has left
            self._here.value = None
        return self._here.update(min(offsets, key=offsets.__getitem__), reading.time)

    def _review(self, reading: Reading, requests: Requests) -> dict[str, Request]:
        """Each item's first open request, or else its last."""
        latest: dict[str, Request] = {}
        served, items = self.memory.served, self.memory.items
        served.intersection_update(requests.known)
        for request in requests.known:
            if request.item not in latest or latest[request.item] in served:
                latest[request.item] = request
                if items.is_at(request.item, request.to):
                    items.doubt_unless_found_since(request.item, request.known_since - _RECENT)
                if items.is_at(request.item, request.to):
                    served.add(request)
        for item, request in latest.items():
            if request.known_since > items.lost_at.get(item, request.known_since):
                self._tracker.look_elsewhere(item, reading)
        return latest

    def _about_the_robot(self, reading: Reading, here: str) -> list[Ground]:
        robot, held = self._briefing.robot, self._tracker.held
        facts = [
            Ground("robot_at", (robot, here)),
            Ground("holding", (robot, held)) if held else Ground("emptyhand", (robot,)),
        ]
        return [*facts, Ground("localised", (robot,))] if self._is_localised(reading) else facts

    def _is_localised(self, reading: Reading) -> bool:
        """Between the two thresholds it stays as it was, for a while."""
        if reading.localised:
            self._trusted_at = reading.time
        is_in_doubt = not reading.is_lost and reading.time - self._trusted_at < _LONGEST_DOUBT
        verdict = reading.localised or (bool(self._localised.value) and is_in_doubt)
        return self._localised.update(verdict, reading.time)

    def _about_people(self, requests: Requests) -> list[Ground]:
        found = self.memory.met & self.memory.seen.keys()
        heard = self.memory.called - {*requests.callers}
        return [
            *(Ground("person_at", (name, name)) for name in found),
            *(Ground("need_assistance", (name,)) for name in requests.callers),
            *(Ground("needed_assistance", (name,)) for name in heard),
        ]

    def _about_items(self, latest: dict[str, Request], here: str) -> list[Ground]:
        """A fallen item is at whichever waypoint the robot is, since `pick_up` goes to it."""

        def located(prefix: str, item: str, place: str) -> Ground:
            relation = "object_at" if place in self._briefing.tables else "object_with"
            return Ground(prefix + relation, (item, place))

        facts = [
            Ground("object_at", (item, here)) if place == FLOOR else located("", item, place)
            for item, place in self.memory.items.places.items()
            if place != self._briefing.robot
        ]
        for item, request in latest.items():
            facts.append(located("goal_", item, request.to))
            if request in self.memory.served:
                facts += [Ground("goal_attempted", (item,)), Ground("reward_received", (item,))]
        return facts
