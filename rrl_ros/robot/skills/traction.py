"""Notices a base that does not go where it is told."""

from rrl_ros.robot.geometry import wrap
from rrl_ros.robot.senses import Reading
from rrl_ros.robot.tiago import TICK

_METRES, _RADIANS = 0.15, 0.3
"""More than the noise of a pose that is trusted."""
_ASKED_FOR = 8
"""So many times as much must have been commanded."""
_PATIENCE = 10.0


class Traction:
    def __init__(self, reading: Reading) -> None:
        self._anchor, self._driven, self._turned = reading, 0.0, 0.0

    def is_lost(self, reading: Reading, speed: float, turn_rate: float) -> bool:
        """Call with each tick's command."""
        before = self._anchor.pose
        turn = abs(wrap(reading.pose.yaw - before.yaw))
        if reading.pose.distance(before) > _METRES or turn > _RADIANS:
            self._anchor, self._driven, self._turned = reading, 0.0, 0.0
        self._driven += speed * TICK
        self._turned += turn_rate * TICK
        asked = max(abs(self._driven) / _METRES, abs(self._turned) / _RADIANS)
        return asked > _ASKED_FOR and reading.time > self._anchor.time + _PATIENCE
