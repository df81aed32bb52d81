import re

import cv2
import numpy as np
import pytest
from homes import write_scenario
from support import rrl_json

from rrl_ros.errors import InputError
from rrl_ros.robot.lettering import font
from rrl_ros.robot.sensing.markers import Markers, assign_markers
from rrl_ros.robot.sensing.printing import DOTS_PER_METRE, pages
from rrl_ros.scenario.scenario import read_scenario
from rrl_ros.scenario.sdf.world import WORLD, write_world


def office(folder, **more):
    return write_scenario(
        folder,
        robots={"tiago": [0, 0]},
        tables={"desk": [2, 0]},
        people={"ana": [-2, 0]},
        items={"mug": "desk", "pen": "desk"},
        **more,
    )


def test_those_with_no_chosen_marker_get_the_lowest_that_are_free():
    assert assign_markers(["mug", "pen", "key"], ["ana", "ben"], {"pen": 0, "key": 202}) == Markers(
        {"mug": 1, "pen": 0, "key": 202}, {"ana": [204, 205, 206, 207], "ben": [208, 209, 210, 211]}
    )


@pytest.mark.parametrize(
    ("markers", "cause"),
    [
        ({"mug": 7, "ana": 5}, "marker 7 is already on 'mug'"),
        ({"ana": 998}, "'ana' needs marker 1000; the last is 999"),
        ({"desk": 3}, "there is no item or person called 'desk'"),
        ({"mug": -1}, "greater than or equal to 0"),
    ],
)
def test_a_bad_choice_is_refused_with_its_line(tmp_path, markers, cause):
    with pytest.raises(InputError, match=rf"scenario.yaml:\d+: .*{cause}"):
        read_scenario(office(tmp_path, markers=markers))


def test_someone_who_is_not_on_the_roster_wears_markers_too(tmp_path):
    write_world(read_scenario(office(tmp_path, roster=False)), tmp_path, rendered=True)
    assert "marker_203.png" in (tmp_path / WORLD).read_text()
    assert (tmp_path / "marker_203.png").exists()


def test_the_pages_hold_the_markers_at_their_true_size():
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_1000))
    printed = []
    for page in pages(assign_markers(["mug"], ["ana"], {"mug": 9})):
        corners, ids, _ = detector.detectMarkers(np.array(page.convert("L").reduce(3)))
        sides = [3 * float(np.ptp(each[..., 0])) / DOTS_PER_METRE for each in corners]
        printed += zip(ids.ravel().tolist(), np.round(sides, 2).tolist(), strict=True)
    assert printed == [(9, 0.04)] * 6 + [(marker, 0.2) for marker in range(200, 204)]


def test_the_command_writes_sheets_of_a4_and_a3(tmp_path):
    out = tmp_path / "markers.pdf"
    listed = rrl_json("markers", office(tmp_path, markers={"pen": 5}), "--out", out)
    assert listed == {"items": {"mug": 0, "pen": 5}, "people": {"ana": [200, 201, 202, 203]}}
    points = re.findall(rb"/MediaBox \[ 0 0 (\d+)", out.read_bytes())
    assert points == [b"595"] * 2 + [b"841"] * 4


def test_letters_with_accents_each_have_a_shape():
    shapes = {bytes(font(24).getmask(letter)) for letter in "éüßł\uffff"}
    assert len(shapes) == 5
