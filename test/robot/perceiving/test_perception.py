import pytest
from homes import write_scenario
from rehearsal import Rehearsal

from rrl_ros.robot.failures import ErrorCode
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.perceiving.perception import Perception
from rrl_ros.robot.senses import Reading, Request, Requests
from rrl_ros.robot.tiago import HOME
from rrl_ros.scenario.scenario import read_scenario


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    path = write_scenario(
        tmp_path_factory.mktemp("office"),
        robots={"tiago": [0, 0]},
        tables={"desk": [2, 0], "shelf": [0, 2]},
        people={"ana": [-2, 0], "ben": [0, -2], "cy": [9, 9]},
        items={"mug": "desk", "pen": "ana"},
        requests=[{"by": "cy", "bring": "mug", "to": "ben", "at": 20}],
        roster=False,
        timing={"speed": 0.6, "give": 9},
    )
    return read_scenario(path)


def reading(time, *things, pose=Pose(), joints=HOME):  # noqa: B008
    return Reading(
        time, pose, (0.01, 0.01), joints, [each.carried(pose.inverse()) for each in things]
    )


def goals(beliefs):
    return {(name, *objects) for name, objects in beliefs.facts if name.startswith("goal_")}


def test_without_a_roster_people_become_known_as_they_turn_up(office):
    briefing = office.site.briefing
    assert (briefing.people, briefing.durations) == (("ana",), {"give": 9})
    robot = Rehearsal(office)
    assert robot.body.beliefs.known_people() == {"ana"}
    robot.do("localise")
    assert robot.do("find_person", "cy").code == ErrorCode.INVALID_GOAL
    while robot.world.now.time < 21:
        robot.do("wait")
    for skill in ("find_person", "move", "talk_to_person"):
        assert robot.do(skill, "cy").code == ErrorCode.NONE
    assert robot.body.beliefs.known_people() == {"ana", "ben", "cy"}


def test_a_request_is_forgotten_once_it_leaves_the_orders(office):
    perception = Perception(office.site.briefing)
    here, away = Request("1", "mug", "desk", 0.0), Request("2", "mug", "shelf", 1.0)
    beliefs = perception.update(reading(0), Requests(known=(here,)))
    assert (beliefs.served, beliefs.open_requests) == ((here,), ())
    beliefs = perception.update(reading(1), Requests(known=(away,)))
    assert (goals(beliefs), beliefs.served) == ({("goal_object_at", "mug", "shelf")}, ())
    assert not goals(perception.update(reading(2), Requests()))
    assert perception.memory == Perception(office.site.briefing).memory
