"""Where a film camera stands, and the GIF that its pictures become."""

import io
import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from rrl_ros.errors import InputError, Location
from rrl_ros.files import write_atomically
from rrl_ros.robot.deciding.decisions import Decision
from rrl_ros.robot.geometry import Pose
from rrl_ros.robot.lettering import font
from rrl_ros.scenario.scenario import Scenario
from rrl_ros.scenario.sdf.world import FILM_FIELD, FILM_SIZE
from rrl_ros.scenario.snapshot import Snapshot

FRAME_LIMIT = 2000
_SECONDS_PER_FRAME = 0.7
_FRAME_MILLISECONDS = 70
_SIZE = (768, 432)
_CLOSE_UPS = ("talk_to_person", "pick_up", "put_down", "take", "give")

CameraPose = tuple[float, float, float, float, float, float]


class Film:
    """It cuts between the whole floor and a close-up of each hand-over."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._due, self._shown = scenario, 0.0, ""
        self._caption, self._is_close = "", False
        self._pose: CameraPose | None = None
        self._frames: list[Image.Image] = []

    def cue(self, decision: Decision) -> None:
        self._caption, self._is_close = str(decision), decision.skill in _CLOSE_UPS
        self._pose = None

    def next_shot(self, now: Snapshot) -> CameraPose | None:
        """None until a frame is due."""
        if now.time < self._due or not self._caption or len(self._frames) >= FRAME_LIMIT:
            return None
        self._due = now.time + _SECONDS_PER_FRAME - 1e-6
        self._pose = self._pose or (
            self._close_up(now.robot) if self._is_close else self._overview()
        )
        self._shown = self._caption
        return self._pose

    def _overview(self) -> CameraPose:
        floor = self._scenario.site.floor
        cells = np.argwhere(floor.free)
        x, y = floor.points((cells.min(axis=0) + cells.max(axis=0)) / 2).tolist()
        length, width = (np.ptp(cells, axis=0) * floor.resolution).tolist()
        span = 1.25 * max(length, 0.95 * width * FILM_SIZE[0] / FILM_SIZE[1])
        aim = Pose(x, y, floor.origin.yaw + math.pi / 2).then(Pose(-0.04 * width))
        return _looking_at(aim, 0.3, 1.0, span / 2 / math.tan(FILM_FIELD / 2))

    def _close_up(self, robot: Pose) -> CameraPose:
        """From the side, or as near to it as walls and people allow."""
        floor, subjects = self._scenario.site.floor, robot.carry([(-0.3, 0), (0.3, 0), (0.9, 0)])
        tall = [box for box in self._scenario.boxes if box.height > 1.0]

        def hindrance(turn: float) -> float:
            aim = robot.then(Pose(0.35, 0, turn))
            line = aim.carry([(-distance, 0) for distance in np.arange(0.3, 3.1, 0.1)])
            blocked = sum((~floor.in_sight(eye, subjects)).sum() for eye in line[::4])
            blocked += 5 * sum((box.distance(line) < 0.2).any() for box in tall)
            return blocked + 2 * abs(abs(turn) - 1.9)

        turn = min(np.arange(-3.0, 3.1, 0.2).tolist(), key=hindrance)
        return _looking_at(
            robot.then(Pose(0.35, 0, turn)), 0.8, 0.38 if hindrance(turn) < 5 else 0.8, 3.8
        )

    def add(self, picture: Image.Image, seconds: float) -> None:
        frame = picture.resize(_SIZE, Image.Resampling.LANCZOS)
        draw, letters = ImageDraw.Draw(frame), font(18)
        width, height = _SIZE
        draw.rectangle((0, height - 34, width, height), fill="#20242b")
        caption = f"{self._scenario.site.briefing.robot}: {self._shown}"
        draw.text((14, height - 17), caption, "white", letters, anchor="lm")
        draw.text((width - 14, height - 17), f"{seconds:.0f} s", "#f58220", letters, anchor="rm")
        self._frames.append(frame)

    def save(self, path: Path) -> None:
        if not self._frames:
            cause = "nothing was filmed: the run ended before the robot began to act"
            raise InputError(cause, Location(path))
        # One palette for all, so that what stands still is stored once.
        samples = self._frames[:: max(1, len(self._frames) // 12)]
        strip = Image.fromarray(np.vstack([np.asarray(frame) for frame in samples]))
        palette = strip.quantize(255, Image.Quantize.FASTOCTREE)
        first, *rest = (
            frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self._frames
        )
        content = io.BytesIO()
        first.save(
            content, "GIF", save_all=True, append_images=rest, duration=_FRAME_MILLISECONDS, loop=0
        )
        write_atomically(path, content.getvalue())


def _looking_at(aim: Pose, height: float, pitch: float, distance: float) -> CameraPose:
    x, y, yaw = aim.then(Pose(-distance * math.cos(pitch)))
    return x, y, height + distance * math.sin(pitch), 0.0, pitch, yaw
