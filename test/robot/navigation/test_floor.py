import numpy as np
import pytest

from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.navigation.paths import plan_path


def two_rooms(door):
    """6 m by 4 m, with a wall along x = 3 whose doorway starts at y = 1."""
    walls = np.zeros((240, 160), bool)
    walls[118:122] = True
    walls[:, 40 : 40 + round(door / 0.025)] = False
    return Floor(Pose(), 0.025, walls, ~walls)


def test_a_path_goes_through_the_middle_of_a_narrow_doorway():
    floor = two_rooms(0.7)
    path = plan_path(floor, floor.clearance([]), (1, 3), (5, 3))
    assert path[np.abs(path[:, 0] - 3) < 0.05, 1] == pytest.approx(1.35, abs=0.02)
    assert path[[0, -1]].tolist() == [[1, 3], [5, 3]]


@pytest.mark.parametrize(("door", "boxes"), [(0.6, []), (1.0, [Box(Pose(3.3, 1.5), 0.3, 0.3, 1)])])
def test_there_is_no_path_where_the_base_does_not_fit(door, boxes):
    floor = two_rooms(door)
    assert plan_path(floor, floor.clearance(boxes), (1, 3), (5, 3)) is None


def test_a_robot_that_is_too_close_to_a_wall_can_leave_it():
    floor = two_rooms(1.0)
    assert plan_path(floor, floor.clearance([]), (2.66, 3), (1, 3)) is not None


def test_walls_hide_and_doorways_do_not():
    seen = two_rooms(1.0).in_sight((1, 1.5), [(5, 1.5), (5, 3.5), (2.9, 3.5)])
    assert seen.tolist() == [True, False, True]


def test_the_distance_to_a_turned_box_is_to_its_nearest_side_or_corner():
    box = Box(Pose(1, 1, np.pi / 2), 4, 2, 1)
    assert box.distance([(3, 1), (5, 7), (1.5, 1)]) == pytest.approx([1, 5, -0.5])
    assert box.distance([(1, 1, 3), (5, 1, 5), (1, 1, 0.8)]) == pytest.approx([2, 5, -0.2])
