"""The referee's entries in the journal: where everything really is, and each collision."""

from rrl_ros.reports.journal import Mishap, note
from rrl_ros.reports.recorders import Tracer
from rrl_ros.robot.geometry import Sort, Thing
from rrl_ros.robot.surfaces import person_boxes
from rrl_ros.robot.tiago import BASE_RADIUS
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.snapshot import Snapshot


class Chronicle:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._tracer = scenario, Tracer()

    def watch(self, now: Snapshot, *, is_last: bool) -> None:
        if is_last or self._tracer.is_due(now.time):
            people = (Thing(Sort.PERSON, *each) for each in self._scenario.truth.people.items())
            self._tracer.trace(now.time, [*self._robots(now), *now.items, *people, *now.others])

    def note_collision(self, now: Snapshot, number: int) -> None:
        scenario, robots = self._scenario, self._robots(now)
        briefing, floor, robot = scenario.site.briefing, scenario.site.floor, robots.pop(number)
        boxes = [(name, table.box) for name, table in briefing.tables.items()]
        boxes += briefing.furniture.items()
        boxes += [(e.name, scenario.truth.obstacles[e.name]) for e in now.others if _is_obstacle(e)]
        for name, pose in scenario.people_with(now.others).items():
            boxes += [(name, box) for box in person_boxes(pose)]
        x, y, _ = robot.pose
        _, nearest = min([
            (float(floor.sample(floor.wall_distance, (x, y))), "a wall"),
            *((float(box.distance((x, y))), name) for name, box in boxes),
            *((robot.pose.distance(each.pose) - BASE_RADIUS, each.name) for each in robots),
        ])  # fmt: skip
        cause = f"it touched something at [{x:.2f}, {y:.2f}], where the nearest thing is {nearest}"
        note(Mishap(now.time, f"{robot.name} collided", cause))

    def _robots(self, now: Snapshot) -> list[Thing]:
        pairs = zip(self._scenario.truth.robots, now.figures, strict=False)
        return [Thing(Sort.ROBOT, name, figure.pose) for name, figure in pairs]


def _is_obstacle(thing: Thing) -> bool:
    return thing.sort == Sort.OBSTACLE
