"""What one robot makes of the others."""

import numpy as np

from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.floor import Floor
from rrl_ros.robot.navigation.paths import plan_path
from rrl_ros.robot.navigation.traffic import Presence, Traffic, clearance_with


def test_a_robot_that_has_a_path_and_gets_nowhere_is_planned_round():
    traffic, path = Traffic("red", Pose()), np.array([(1.0, 0.0), (0.0, 0.0)])
    for time in range(6):
        traffic.hear(Presence("stuck", Pose(1.0), time, path))
        traffic.hear(Presence("driving", Pose(5 + 0.4 * time), time, path))
        traffic.update(time, Pose())
        assert [each.robot for each in traffic.standing] == ["stuck"] * (time > 4)


def test_it_does_not_squeeze_past_another_robot_by_grazing_a_wall():
    walls = np.zeros((200, 100), np.bool_)
    walls[:, :10] = True
    floor, start = Floor(Pose(), 0.02, walls, ~walls), Pose(1.7, 0.55)
    worker = Presence("blue", Pose(2.5, 1.15), is_working=True)
    clearance = clearance_with(floor, floor.bare_clearance, [worker], start)
    path = plan_path(floor, clearance, start[:2], (0.6, 0.8))
    assert floor.sample(floor.bare_clearance, path).min() > 0.3
    is_tighter = floor.bare_clearance < 0.3
    assert (clearance[is_tighter] < floor.sample(clearance, start[:2])).all()
