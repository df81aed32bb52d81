import numpy as np
import pytest
from homes import write_scenario
from hypothesis import given
from hypothesis.extra.numpy import arrays

from rrl_ros.robot.arm.kinematics import link_frames
from rrl_ros.robot.tiago import JOINTS, REACH
from rrl_ros.scenario.scenario import read_scenario
from rrl_ros.scenario.sdf.walls import rectangles
from rrl_ros.scenario.sdf.world import WORLD, write_world


@given(arrays(bool, (6, 7)))
def test_rectangles_cover_each_wall_cell_once(cells):
    covered = np.zeros(cells.shape, int)
    for x, y, x_end, y_end in rectangles(cells):
        covered[x:x_end, y:y_end] += 1
    assert (covered == cells).all()


def test_sdformat_accepts_the_world_and_agrees_with_our_kinematics(tmp_path):
    pytest.importorskip("gz.math8")
    sdformat = pytest.importorskip("sdformat15")
    path = write_scenario(
        tmp_path,
        robots={"r": [0, 0]},
        tables={'a::b <"&>': [2, 0]},
        people={"world": [0, 2]},
        items={"é": "world", "è": "world"},
    )
    write_world(read_scenario(path), tmp_path)
    root = sdformat.Root()
    root.load(str(tmp_path / WORLD))
    robot = root.world_by_index(0).model_by_name("tiago")
    for joint, frame in zip(JOINTS[REACH], link_frames(np.zeros(8)), strict=True):
        link = robot.link_by_name(joint.link)
        pose = link.semantic_pose().resolve()
        assert (pose.x(), pose.y(), pose.z()) == pytest.approx(frame[:3, 3], abs=1e-5)
        assert link.inertial().mass_matrix().is_valid()
