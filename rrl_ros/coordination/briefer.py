"""Turns a fleet's queues into what each robot is told, and what its desk hears."""

from rrl_ros.coordination.dispatcher import Dispatcher
from rrl_ros.rddl.syntax import Ground
from rrl_ros.robot.assignment import Assignment
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.navigation.berths import Berth, find_stands, turned
from rrl_ros.robot.navigation.paths import NARROWEST
from rrl_ros.robot.perceiving.beliefs import Beliefs
from rrl_ros.robot.senses import Request, Requests
from rrl_ros.robot.site import Site
from rrl_ros.robot.surfaces import person_boxes, tray_surface


class Briefer:
    def __init__(self, site: Site, dispatcher: Dispatcher, *, gives_plans: bool) -> None:
        self._site, self._dispatcher, self._gives_plans = site, dispatcher, gives_plans
        self._stands: dict[tuple[str, int], tuple[Pose, ...]] = {}

    @property
    def _people(self) -> tuple[Thing, ...]:
        return tuple(Thing(Sort.PERSON, *each) for each in self._dispatcher.commons.people.items())

    def assignment(self, robot: str) -> Assignment:
        dispatcher, commons = self._dispatcher, self._dispatcher.commons
        tasks, told = dispatcher.tasks, Assignment(dispatcher.time, people=self._people)
        name, item = next((each for each in dispatcher.queues[robot] if each in tasks), ("", ""))
        if not name:
            return told._replace(orders=Requests(callers=(item,) * bool(item)))
        request, source = dispatcher.requests[name, item], commons.places[item]
        is_held = source in dispatcher.queues
        return told._replace(
            orders=Requests(known=(request,)),
            source="" if is_held else source,
            moved_at=commons.moved_at.get(item, 0.0),
            berth=self._berth(request),
            plan=self._plan(robot, request, source) if self._gives_plans and not is_held else (),
        )

    def _berth(self, request: Request) -> Berth | None:
        parts = [each for each in self._dispatcher.requests.values() if each.id == request.id]
        if not request.together or len(parts) < 2:
            return None
        place, people, tables = (
            request.to,
            self._dispatcher.commons.people,
            self._site.briefing.tables,
        )
        if place not in tables and place not in people:
            return Berth(place, len(parts))
        box, key = (tables.get(place) or tray_surface(people[place])).box, (place, len(parts))
        boxes = [each for pose in people.values() for each in person_boxes(pose)]
        stands = [box.pose.then(each)[:2] for each in self._stands.get(key, ())]
        is_taken = stands and any(each.distance(stands).min() < NARROWEST for each in boxes)
        if key not in self._stands or is_taken:  # by someone who was found later
            self._stands[key] = find_stands(self._site, boxes, box, len(parts))
        if not self._stands[key]:
            cause = f"there is no room for {len(parts)} robots to hand over at {place}"
            self._dispatcher.give_up(request[:2], cause)
        return Berth(place, len(parts), turned(self._stands[key], parts.index(request)))

    def _plan(self, robot: str, request: Request, source: str) -> tuple[tuple[str, ...], ...]:
        """A planned delivery, as the robot's own actions (§5.7.2, step 2b)."""
        beliefs, tables = self._dispatcher.beliefs.get(robot, Beliefs()), self._site.briefing.tables
        item, to = request.item, request.to
        steps = self._dispatcher.ruling.plans.get(request[:2]) or (
            ("move", source),
            ("pick_up", item) if source in tables else ("take", item, source),
            ("move", to),
            ("put_down", item) if to in tables else ("give", item, to),
        )
        is_there = steps[0][0] == "move" and beliefs.hold("robot_at", robot, steps[0][1])
        return (*[("localise",)] * (not beliefs.hold("localised", robot)), *steps[is_there:])

    def beliefs(self) -> Beliefs:
        """The fleet's, as if it were one robot."""
        dispatcher, tables = self._dispatcher, self._site.briefing.tables
        facts = {Ground("person_at", (each, each)) for each in dispatcher.commons.people}
        for item, place in dispatcher.commons.places.items():
            relation = "object_at" if place in tables else "object_with"
            is_held = place in dispatcher.queues
            facts.add(
                Ground("holding", (place, item)) if is_held else Ground(relation, (item, place))
            )
        waiting, served = tuple(dispatcher.requests.values()), tuple(sorted(dispatcher.served))
        return Beliefs(dispatcher.time, frozenset(facts), self._people, waiting, served)
