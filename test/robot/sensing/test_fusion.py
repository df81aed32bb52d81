import numpy as np
import pytest
from synthetic import LENS, looking, photograph, scan

from rrl_ros.files import bundled
from rrl_ros.robot.geometry import Box, Pose, Sort, Thing
from rrl_ros.robot.perceiving.perception import Perception
from rrl_ros.robot.senses import Requests
from rrl_ros.robot.sensing.bookmark import Bookmark
from rrl_ros.robot.sensing.fusion import Frame, Fusion
from rrl_ros.robot.sensing.localisation import ParticleFilter
from rrl_ros.robot.tiago import HOME, JOINT_NAMES
from rrl_ros.scenario.scenario import read_scenario

ROOM = read_scenario(bundled("worlds/room.yaml")).site
START, ANA = ROOM.briefing.start, Thing(Sort.PERSON, "ana", Pose(2, 0.3, 3))
CLEAR = scan(ROOM, START)


def frame(*things, joints=HOME):
    return Frame(lambda: photograph(things, ROOM.markers, joints), LENS)


@pytest.fixture
def fusion(tmp_path):
    return Fusion(ROOM, ParticleFilter(ROOM, Bookmark(tmp_path / "place.json")))


def tick(fusion, time, **data):
    """Data that is not given is that of an empty room. None is silence."""
    data = {"odometry": Pose(), "joints": HOME, "laser": CLEAR, "camera": frame()} | data
    for sensor, add in {
        "odometry": fusion.add_odometry,
        "joints": lambda at, joints: fusion.add_joints(
            at, dict(zip(JOINT_NAMES, joints, strict=True))
        ),
        "laser": fusion.scans.add,
        "camera": fusion.frames.add,
    }.items():
        if data[sensor] is not None:
            add(time, data[sensor])
    return fusion.read()


def test_a_late_frame_is_placed_by_the_head_and_the_base_at_its_stamp(fusion):
    tick(fusion, 0.0)
    tick(fusion, 0.2, odometry=Pose(0, 0, 0.2), joints=looking(0.4), laser=None, camera=None)
    taken = frame(ANA.carried(Pose(yaw=-0.1)), joints=looking(0.2))
    fusion.frames.add(0.1, taken)
    reading = tick(fusion, 0.4, odometry=Pose(0.1, 0, 0.5), laser=None, camera=None)
    (seen,) = reading.things
    assert reading.pose.then(seen.pose) == pytest.approx(START.then(ANA.pose), abs=0.08)


def test_a_frame_counts_once_however_often_it_is_sent(fusion):
    readings = [tick(fusion, 0.0, camera=frame(ANA)) for _ in range(2)]
    assert [(len(each.things), each.sight) for each in readings] == [(1, LENS.sight), (0, 0)]


@pytest.mark.parametrize("sensor", ["odometry", "joints", "laser", "camera"])
def test_there_is_no_reading_while_a_sensor_is_silent(fusion, sensor):
    assert tick(fusion, 0.0)
    readings = [tick(fusion, step / 10, **{sensor: None}) for step in range(1, 20)]
    assert not any(readings[5 + 7 * (sensor == "camera") :])
    assert fusion.silent == [sensor]
    assert tick(fusion, 2.0)


def test_readings_come_ten_times_a_second_and_go_on_after_the_clock_is_set_back(fusion):
    times = [*(100 + np.arange(50) / 50), 3.0, 3.1]
    readings = filter(None, (tick(fusion, time) for time in times))
    assert [each.time for each in readings] == pytest.approx([*(100 + np.arange(10) / 10), 3, 3.1])


def test_obstacles_are_what_the_map_does_not_explain(fusion):
    box = Box(Pose(2.5, 1.6), 0.4, 0.4, 1)
    assert len(tick(fusion, 0.0).obstacles) == 0
    reading = tick(fusion, 0.1, laser=scan(ROOM, START, [box]))
    assert len(reading.obstacles) > 5
    assert np.abs(box.distance(reading.pose.carry(reading.obstacles))).max() < 0.05


@pytest.mark.parametrize(
    ("usual", "bad"),
    [
        ({}, {"camera": frame(ANA)}),
        ({"camera": frame(ANA)}, {"camera": frame()}),
        ({"camera": frame(ANA)}, {"camera": frame(ANA._replace(pose=Pose(3, -0.8, 2)))}),
        ({}, {"laser": scan(ROOM, Pose(3, 2.5, 2))}),
        ({}, {"laser": np.zeros((0, 2))}),
    ],
    ids=["a ghost", "a miss", "a jump", "another place's scan", "an empty scan"],
)
def test_one_bad_frame_or_scan_changes_no_belief(fusion, usual, bad):
    perception, beliefs = Perception(ROOM.briefing), []
    for step in range(12):
        reading = tick(fusion, step / 5, **usual | (bad if step == 6 else {}))
        beliefs.append(perception.update(reading, Requests()))
    settled = beliefs[4]
    assert settled.hold("localised", "tiago")
    assert settled.hold("person_at", "ana", "ana") == bool(usual)
    for each in beliefs[5:]:
        assert each.facts == settled.facts
        assert all(at.distance(settled.people()[e]) < 0.03 for e, at in each.people().items())
