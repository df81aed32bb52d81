"""Finds items and people in a camera image. Both stand upright, which leaves four unknowns."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from rrl_ros.kernels import Floats
from rrl_ros.robot.geometry import Pose, Sort, Thing
from rrl_ros.robot.sensing.markers import ITEM_MARKER, PERSON_MARKER, VEST, Markers
from rrl_ros.robot.sensing.pictures import DICTIONARY, Pixels
from rrl_ros.robot.tiago import ITEM_SIZE

_SURE_PIXELS = 30
"""A marker this wide when seen square on is still read at 45 degrees."""
_MOST_IN_VIEW = 3
_WORST_FIT = 1.0
"""Pixels of error, beyond which it is not an upright thing of that size."""
_RANGE_DOUBT = 0.08
"""The share by which a small marker's size may mislead about its range."""
_YAWS = np.linspace(-math.pi, math.pi, 720, endpoint=False)
_TURNS = np.column_stack((np.cos(_YAWS), np.sin(_YAWS), np.ones_like(_YAWS)))
_SQUARE = np.array([(0, -0.5, 0.5), (0, 0.5, 0.5), (0, 0.5, -0.5), (0, -0.5, -0.5)])
"""The corners of a marker that faces along x, in the detector's order."""

Supports = Callable[[Floats], list[float]]
"""The heights of whatever an item at about this position could be resting on."""


class Lens(NamedTuple):
    matrix: Floats
    distortion: Floats

    @property
    def focal_length(self) -> float:
        return float(self.matrix[0, 0])

    @property
    def sight(self) -> float:
        """How far people are sure to be recognised."""
        return self.focal_length * PERSON_MARKER / _SURE_PIXELS


class _Fit(NamedTuple):
    error: float
    """The root mean square, in radians."""
    offset: Floats
    """From the camera."""
    yaw: float

    def rays_to(self, points: Floats) -> Floats:
        return _unit(Pose(yaw=self.yaw).carry(points) + self.offset)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _fit(points: Floats, rays: Floats) -> _Fit:
    """Puts a body's points on their rays. For a given yaw that is linear, so every yaw is tried."""
    x, y, z = points.reshape(-1, 3).T
    nothing, rays = np.zeros_like(x), rays.reshape(-1, 3)
    turned = np.array([(x, -y, nothing), (y, x, nothing), (nothing, nothing, z)]).transpose(2, 0, 1)
    across = np.eye(3) - rays[:, :, None] * rays[:, None]
    shift = -np.linalg.solve(across.sum(axis=0), (across @ turned).sum(axis=0))
    misses = (across @ (turned + shift)).reshape(-1, 3)
    offsets = _TURNS @ shift.T
    errors = (_TURNS @ (misses.T @ misses) * _TURNS).sum(axis=1) / np.square(offsets).sum(axis=1)
    errors[offsets @ rays[0] <= 0] = np.inf  # behind the camera
    best = int(errors.argmin())
    return _Fit(math.sqrt(abs(errors[best]) / len(rays)), offsets[best], float(_YAWS[best]))


class Vision:
    def __init__(self, table: Markers) -> None:
        self._owners = {marker: (Sort.ITEM, name) for name, marker in table.items.items()}
        self._worn: dict[int, Floats] = {}
        for name, markers in table.people.items():
            for marker, place in zip(markers, VEST.values(), strict=True):
                self._owners[marker] = Sort.PERSON, name
                self._worn[marker] = place.carry(PERSON_MARKER * _SQUARE)
        side = ITEM_MARKER * _SQUARE + (ITEM_SIZE / 2, 0, 0)
        top = side[:, ::-1] * (-1, 1, 1)
        faces = [top, *(Pose(yaw=quarter * math.pi / 2).carry(side) for quarter in range(4))]
        self._faces = np.array([np.roll(face, turn, 0) for face in faces for turn in range(4)])
        """Each face that can show, with its marker each way up."""
        settings = cv2.aruco.DetectorParameters()
        settings.adaptiveThreshWinSizeMin, settings.adaptiveThreshWinSizeMax = 5, 13
        settings.adaptiveThreshWinSizeStep = 8
        settings.minMarkerDistanceRate = 0.05  # a cube's faces are close together
        settings.perspectiveRemovePixelPerCell = 8
        settings.perspectiveRemoveIgnoredMarginPerCell = 0.25
        settings.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
        self._detector = cv2.aruco.ArucoDetector(DICTIONARY, settings)

    def find(self, image: Pixels, lens: Lens, camera: Floats, supports: Supports) -> list[Thing]:
        """In the frame in which `camera`, the optical frame, is given. Its z axis must be up."""
        things, worst = [], _WORST_FIT / lens.focal_length
        for (sort, name), seen in self._sightings(image, lens, camera[:3, :3]).items():
            # A marker that is partly hidden has a false corner, so fewer may fit better.
            sizes = range(min(len(seen), _MOST_IN_VIEW), 0, -1)
            choices = (each for size in sizes for each in combinations(seen[:_MOST_IN_VIEW], size))
            fits = (self._fit_owner(sort, each, camera[:3, 3], supports) for each in choices)
            if fit := next((each for each in fits if each.error < worst), None):
                x, y, z = (camera[:3, 3] + fit.offset).tolist()
                if sort == Sort.PERSON:
                    things.append(Thing(sort, name, Pose(x, y, fit.yaw)))
                else:
                    yaw = math.remainder(fit.yaw, math.pi / 2)
                    things.append(Thing(sort, name, Pose(x, y, yaw), z))
        return things

    def _fit_owner(
        self, sort: Sort, seen: Sequence[tuple[int, Floats]], eye: Floats, supports: Supports
    ) -> _Fit:
        rays = np.array([each for _, each in seen])
        if sort == Sort.PERSON:
            return _fit(np.array([self._worn[marker] for marker, _ in seen]), rays)
        rested = (_rested(each, eye, supports) for each in self._cubes(rays))
        return min(rested, key=lambda each: each[0])[1]

    def _sightings(
        self, image: Pixels, lens: Lens, turn: Floats
    ) -> dict[tuple[Sort, str], list[tuple[int, Floats]]]:
        """For each owner, its markers and the rays to their corners."""
        corners, markers, _ = self._detector.detectMarkers(image)
        sightings = defaultdict(list)
        for square, marker in zip(corners, np.ravel(markers).tolist(), strict=False):
            if marker in self._owners:
                flat = cv2.undistortPoints(square.reshape(4, 1, 2).astype(float), *lens)
                rays = _unit(np.column_stack((flat.reshape(4, 2), np.ones(4))) @ turn.T)
                sightings[self._owners[marker]].append((marker, rays))
        return sightings

    def _cubes(self, rays: Floats) -> Iterator[_Fit]:
        """A face seen from above could be the top or a side. Each guess places the other faces."""
        for face in rays:
            sides = (_fit(each, face) for each in self._faces[4:8])
            for guess in (_fit(self._faces[0], face), min(sides, key=lambda each: each.error)):
                gaps = np.square(guess.rays_to(self._faces) - rays[:, None]).sum(axis=(2, 3))
                yield _fit(self._faces[gaps.argmin(axis=1)], rays)


def _rested(cube: _Fit, eye: Floats, supports: Supports) -> tuple[float, _Fit]:
    """Its direction is measured far better than its range, so a cube is slid along its ray onto
    what it rests on. Also returns how ill it fits, with the slide counted as an error of size.
    """
    drop = cube.offset[2] or math.ulp(1)
    slides = [(top + ITEM_SIZE / 2 - eye[2]) / drop - 1 for top in supports(eye + cube.offset)]
    slide = min(slides, key=abs, default=math.inf)
    apparent_size = ITEM_SIZE / 2 / float(np.linalg.norm(cube.offset))
    misfit = math.hypot(cube.error, min(abs(slide), _RANGE_DOUBT) * apparent_size)
    if abs(slide) > _RANGE_DOUBT:
        return misfit, cube
    return misfit, cube._replace(offset=cube.offset * (1 + slide))
