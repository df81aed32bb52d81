import math

import numpy as np
import pytest
from homes import write_map, write_scenario
from synthetic import scan

from rrl_ros.files import bundled
from rrl_ros.robot.geometry import Box, Pose, wrap
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.sensing.bookmark import Bookmark
from rrl_ros.robot.sensing.localisation import ParticleFilter
from rrl_ros.robot.sensing.outside import OutsideLocaliser
from rrl_ros.robot.tiago import HOME
from rrl_ros.scenario.scenario import read_scenario

FLAT, ROOM = (read_scenario(bundled(f"worlds/{name}.yaml")).site for name in ("flat", "room"))
TURN = Pose(yaw=0.26)


def reading_of(localiser, odometry):
    return Reading(0, localiser.correction.then(odometry), localiser.spread, HOME, [])


class Drive:
    """Its wheels overstate every distance and every turn by 2%."""

    def __init__(self, site, folder):
        self.site, self.path = site, folder / "place.json"
        self.pose, self.odometry, self.time, self.clutter = (
            site.briefing.start,
            Pose(7, 7, 1),
            0,
            [],
        )
        self.restart()
        self.go()

    def restart(self):
        self.filter = ParticleFilter(self.site, Bookmark(self.path))

    def go(self, step=Pose(), times=1, points=None):  # noqa: B008
        readings = []
        for _ in range(times):
            self.pose, self.time = self.pose.then(step), self.time + 0.2
            self.odometry = self.odometry.then(Pose(*(1.02 * each for each in step)))
            seen = scan(self.site, self.pose, self.clutter) if points is None else points
            self.filter.update(self.time, self.odometry, seen)
            readings.append(reading_of(self.filter, self.odometry))
        return readings

    def is_right(self, within=0.05):
        reading = reading_of(self.filter, self.odometry)
        error = max(reading.pose.distance(self.pose), abs(wrap(reading.pose.yaw - self.pose.yaw)))
        return reading.localised and error < within


def test_it_corrects_the_wheels_among_things_that_are_not_on_the_map(tmp_path):
    drive = Drive(ROOM, tmp_path)
    drive.clutter = [Box(Pose(2.2, 2.6), 0.8, 0.8, 1), Box(Pose(4.5, 1.6), 0.4, 1.0, 1)]
    readings = drive.go(Pose(yaw=0.1), 2) + drive.go(Pose(0.1), 25) + drive.go(TURN, 24)
    assert all(each.localised for each in readings)
    assert drive.is_right()


@pytest.mark.parametrize("to", [Pose(2.6, 3.0, 1.0), Pose(5.5, 2.5, 0), Pose(9.0, 2.0, 3)])
def test_a_kidnapped_robot_stops_at_once_is_lost_and_finds_itself_by_turning(tmp_path, to):
    drive = Drive(FLAT, tmp_path)
    drive.pose = to
    first, second = drive.go(times=2)
    assert (first.localised, first.is_lost, second.is_lost) == (False, False, True)
    drive.go(TURN, 24)
    assert drive.is_right()


def test_one_bad_scan_does_not_lose_it(tmp_path):
    drive = Drive(FLAT, tmp_path)
    readings = drive.go(points=scan(FLAT, Pose(2.6, 3.0, 1.0))) + drive.go()
    assert not any(each.is_lost for each in readings)
    assert drive.is_right()


def test_it_stays_lost_where_two_poses_look_alike(tmp_path):
    write_map(tmp_path, np.pad(np.full((100, 60), 254), 2))
    site = read_scenario(write_scenario(tmp_path, map="map.yaml", robots={"r": [1, 1, 0]})).site
    drive = Drive(site, tmp_path)
    drive.pose = Pose(3, 2, 1)
    assert all(each.is_lost for each in drive.go(TURN, 20)[1:])


def test_with_nothing_in_range_its_doubt_grows_until_it_is_lost(tmp_path):
    readings = Drive(ROOM, tmp_path).go(Pose(0.1, 0, 0.2), 300, points=np.zeros((0, 2)))
    assert readings[0].localised
    assert readings[-1].is_lost


def test_it_follows_a_base_that_slips_while_its_wheels_are_still(tmp_path):
    drive = Drive(ROOM, tmp_path)
    drive.go(times=20)
    drive.pose = drive.pose.then(Pose(yaw=0.025))
    drive.go(times=25)
    assert drive.is_right(within=0.012)


def test_such_a_slip_does_not_lose_it_where_the_walls_are_far(tmp_path):
    write_map(tmp_path, np.pad(np.full((130, 110), 254), 2), resolution=0.1)
    site = read_scenario(write_scenario(tmp_path, map="map.yaml", robots={"r": [6, 5, 0]})).site
    drive = Drive(site, tmp_path)
    drive.go(times=5)
    drive.pose = drive.pose.then(Pose(yaw=0.04))
    assert all(each.localised for each in drive.go(times=4))
    assert drive.is_right(within=0.02)


def test_after_a_restart_it_goes_on_from_where_it_was(tmp_path):
    drive = Drive(ROOM, tmp_path)
    drive.go(Pose(0.1, 0, 0.05), 15)
    drive.restart()
    drive.go()
    assert drive.is_right()


def test_a_damaged_bookmark_is_ignored(tmp_path):
    (tmp_path / "place.json").write_text("[1,")
    assert Drive(ROOM, tmp_path).is_right()


def test_an_outside_pose_is_carried_on_by_the_wheels_but_not_for_long():
    outside = OutsideLocaliser()
    assert reading_of(outside, Pose()).is_lost
    outside.tell(Pose(1, 0, 0), Pose(5, 5, math.pi / 2), (0.02, 0.01))
    trusted = []
    for driven in range(1, 7):
        outside.follow(Pose(1 + driven))
        reading = reading_of(outside, Pose(1 + driven))
        assert reading.pose == pytest.approx((5, 5 + driven, math.pi / 2))
        trusted.append(reading.localised)
    assert (trusted[0], trusted[-1]) == (True, False)
