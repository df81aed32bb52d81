from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rrl_ros.robot.arm_planning import TUCKED, Workspace
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.kinematics import grasp_at, grasp_frame, link_frames
from rrl_ros.robot.tiago import BASE_RADIUS, LOWER, REACH, UPPER
from rrl_ros.scenario.maps import open_floor

FLOOR = open_floor(np.zeros((1, 2)), None)


def test_the_straight_arm_has_the_data_sheets_length():
    tip = grasp_frame(np.zeros(8))[:3, 3]
    assert -tip[1] == pytest.approx(-0.014 + 0.125 + 0.0895 + 0.222 + 0.162 + 0.15 + 0.21)


def test_the_tucked_arm_stays_over_the_base():
    points = np.vstack((link_frames(TUCKED)[:, :2, 3], grasp_frame(TUCKED)[:2, 3]))
    assert np.hypot(*points.T).max() + 0.045 < BASE_RADIUS


@settings(max_examples=15)
@given(st.floats(0.6, 0.72), st.floats(-0.16, 0.16), st.floats(0.35, 0.9))
def test_a_reach_ends_at_the_item_and_never_touches_the_table(x, y, height):
    space = Workspace(FLOOR, [Box(Pose(0.825), 0.6, 1.2, height)], Pose())
    item = np.array((x, y, height + 0.025))
    reach = space.reach(TUCKED, item, 0.0)
    assert grasp_frame(reach.approach[-1]) == pytest.approx(grasp_at(item, 0.0), abs=3e-3)
    motion = np.vstack([np.linspace(*ends, 60) for ends in pairwise(np.vstack(reach))])
    assert space.clearance(motion).min() > 0
    assert ((LOWER[REACH] <= motion) & (motion <= UPPER[REACH])).all()


def test_what_is_too_far_has_no_reach():
    assert Workspace(FLOOR, [], Pose()).reach(TUCKED, np.array((1.4, 0, 0.7)), 0.0) is None
