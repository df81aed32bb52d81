from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from rrl_ros.robot.arm.inverse_kinematics import solve
from rrl_ros.robot.arm.kinematics import grasp_at, grasp_frame, link_frames, mounting
from rrl_ros.robot.arm.planning import TUCKED, Workspace
from rrl_ros.robot.geometry import Box, Pose
from rrl_ros.robot.tiago import BASE_RADIUS, JOINTS, LOWER, REACH, UPPER
from rrl_ros.scenario.maps import open_floor

FLOOR = open_floor(np.zeros((1, 2)), None)


def test_the_straight_arm_has_the_data_sheets_length():
    tip = grasp_frame(np.zeros(8))[:3, 3]
    assert -tip[1] == pytest.approx(-0.014 + 0.125 + 0.0895 + 0.222 + 0.162 + 0.15 + 0.21)


def test_the_tucked_arm_stays_over_the_base():
    points = np.vstack((link_frames(TUCKED)[:, :2, 3], grasp_frame(TUCKED)[:2, 3]))
    assert np.hypot(*points.T).max() + 0.045 < BASE_RADIUS


def test_the_frames_are_the_product_of_the_joints_motions():
    posture, frame = np.random.default_rng(0).uniform(LOWER[REACH], UPPER[REACH]), np.eye(4)
    for number, found in enumerate(link_frames(posture)):
        motion = np.eye(4)
        if number:
            motion[:3, :3] = Rotation.from_euler("z", posture[number]).as_matrix()
        else:
            motion[2, 3] = posture[0]
        frame = frame @ mounting(JOINTS[number]) @ motion
        assert found == pytest.approx(frame)


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_a_frame_that_the_gripper_can_have_is_solved_for(seed):
    known, *guesses = np.random.default_rng(seed).uniform(LOWER[REACH], UPPER[REACH], (200, 8))
    postures, reached = solve(target := grasp_frame(known), np.array(guesses))
    assert np.abs(grasp_frame(postures[reached]) - target).max() < 2e-3


def test_a_gripper_that_is_half_a_turn_off_has_not_arrived():
    target = grasp_frame(TUCKED) @ np.diag((-1.0, -1, 1, 1))
    postures, reached = solve(target, TUCKED[None])
    assert not reached[0] or grasp_frame(postures[0]) == pytest.approx(target, abs=2e-3)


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
