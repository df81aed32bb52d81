import numpy as np
import pytest
from homes import write_scenario

from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.navigation.exploration import Search
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.tiago import HOME
from rrl_ros.scenario.scenario import read_scenario


@pytest.mark.parametrize(("height", "hides"), [(0.8, False), (1.8, True)])
def test_what_is_behind_tall_furniture_has_not_been_searched(tmp_path, height, hides):
    furniture = {"shelf": {"at": [1.5, 0], "size": [0.3, 2, height]}}
    path = write_scenario(tmp_path, robots={"r": [0, 0]}, furniture=furniture, tables={"t": [6, 0]})
    search = Search(read_scenario(path).site)
    search.look(Reading(0, Pose(), (0, 0), HOME, [], sight=3.5))
    behind = (abs(search.spots - (2.5, 0)) < 0.4).all(axis=1)
    assert {*search.unseen[behind]} == {hides}


@pytest.mark.parametrize("eye", [Pose(-2.9, -2.9), Pose(9, 6), Pose(22.9, 3)])
def test_on_an_open_floor_all_that_is_within_sight_is_in_view(tmp_path, eye):
    path = write_scenario(tmp_path, robots={"r": [0, 0]}, tables={"t": [20, 12]})
    search = Search(read_scenario(path).site)
    is_near = np.hypot(*(search.spots - eye[:2]).T) < Reading.sight
    assert 0 < is_near.sum() < len(is_near)
    assert (search.in_view(eye) == is_near).all()
