import math

import cv2
import numpy as np
import pytest
from synthetic import LENS, looking, photograph

from rrl_ros.robot.geometry import Pose, Sort, Thing, wrap
from rrl_ros.robot.sensing.markers import assign_markers
from rrl_ros.robot.sensing.mounts import camera_frame
from rrl_ros.robot.sensing.vision import Vision

MARKERS = assign_markers(["mug", "pen"], ["ana", "ben"], {})
DOWN = looking(tilt=-0.7)
MUG = Thing(Sort.ITEM, "mug", Pose(0.7, 0.2, 0.3), 0.725)


def find(image, joints, lens=LENS, supports=(0.0, 0.7)):
    return Vision(MARKERS).find(image, lens, camera_frame(joints), lambda _: supports)


@pytest.mark.parametrize("seed", range(12))
def test_a_cube_is_placed_well_enough_to_grasp(seed):
    random = np.random.default_rng(seed)
    pose = Pose(*random.uniform((0.6, -0.15, -3), (0.85, 0.15, 3)))
    cube = Thing(Sort.ITEM, "pen", pose, (0.475, 0.725, 0.875)[seed % 3])
    joints = looking(random.uniform(-0.2, 0.2), math.atan2(cube.z - 1.2, 0.5))
    image = photograph([cube], MARKERS, joints) + random.normal(0, 3, (480, 640))
    (found,) = find(np.uint8(image.clip(0, 255)), joints, supports=[0, cube.z - 0.025])
    assert found.name == "pen"
    assert math.dist(found.position, cube.position) < 0.004
    assert abs(math.remainder(found.pose.yaw - pose.yaw, math.pi / 2)) < 0.05


def test_a_cube_on_nothing_known_is_placed_by_its_size():
    (found,) = find(photograph([MUG], MARKERS, DOWN), DOWN, supports=[0.0])
    assert math.dist(found.position, MUG.position) < 0.025


@pytest.mark.parametrize("yaw", np.linspace(-3, 3, 9).tolist())
def test_a_person_is_recognised_from_any_side_as_far_as_the_lens_promises(yaw):
    person = Thing(Sort.PERSON, "ben", Pose(LENS.sight, 0.4, yaw))
    (found,) = find(photograph([person], MARKERS, looking()), looking())
    assert found.name == "ben"
    assert found.pose.distance(person.pose) < 0.15
    assert abs(wrap(found.pose.yaw - yaw)) < 0.3


def test_the_distortion_of_the_lens_is_undone():
    lens = LENS._replace(distortion=np.array((-0.3, 0.1, 0, 0, 0)))
    pixels = np.float32(np.mgrid[:480, :640][::-1].transpose(1, 2, 0))
    sources = cv2.undistortPoints(pixels.reshape(-1, 1, 2), *lens, P=LENS.matrix)
    image = photograph([MUG], MARKERS, DOWN)
    image = cv2.remap(image, sources.reshape(480, 640, 2), None, cv2.INTER_LINEAR)
    misses = [math.dist(find(image, DOWN, e)[0].position, MUG.position) for e in (lens, LENS)]
    assert misses[0] < 0.003 < misses[1]


def test_a_strangers_marker_and_a_blank_image_show_nothing():
    assert find(photograph([MUG], assign_markers(["mug"], [], {"mug": 77}), DOWN), DOWN) == []
    assert find(np.zeros((480, 640), np.uint8), DOWN) == []


def test_a_vest_that_is_upside_down_is_no_person():
    image = photograph([Thing(Sort.PERSON, "ana", Pose(2, 0, 3))], MARKERS, looking())
    assert len(find(image, looking())) == 1
    assert find(np.ascontiguousarray(image[::-1, ::-1]), looking()) == []
