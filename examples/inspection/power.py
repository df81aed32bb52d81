"""A battery and its dock, which the simulated TIAGo lacks. Driving drains it."""

from typing import Any

from device import LATCHED, Device, run, seconds_of
from geometry_msgs.msg import TwistStamped
from rrl_msgs.msg import Reading
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Bool

CHARGE_AT_FIRST = 1.0
METRES_ON_A_CHARGE = 36.0
SECONDS_TO_CHARGE = 10.0


class Power(Device):
    def __init__(self) -> None:
        super().__init__("power")
        self._charge, self._speed, self._read_at = CHARGE_AT_FIRST, 0.0, 0.0
        self._battery = self.create_publisher(BatteryState, "battery", 1)
        self._docked = self.create_publisher(Bool, "docked", LATCHED)
        self._docked.publish(Bool(data=True))
        self.create_subscription(TwistStamped, "cmd_vel", self._on_command, 1)
        self.serve("dock", self._dock)
        self.serve("undock", self._undock)

    def _on_command(self, command: TwistStamped) -> None:
        self._speed = abs(command.twist.linear.x)

    def on_reading(self, reading: Reading) -> None:
        super().on_reading(reading)
        seconds, self._read_at = min(seconds_of(reading) - self._read_at, 1.0), seconds_of(reading)
        self._charge = max(0.0, self._charge - self._speed * seconds / METRES_ON_A_CHARGE)
        self._battery.publish(BatteryState(header=reading.header, percentage=self._charge))

    async def _dock(self, handle: Any) -> None:
        self.require_place(handle)
        await self.pause(handle, (1 - self._charge) * SECONDS_TO_CHARGE)
        self._charge = 1.0
        self._docked.publish(Bool(data=True))

    async def _undock(self, handle: Any) -> None:
        await self.pause(handle, 1.0)
        self._docked.publish(Bool(data=False))


if __name__ == "__main__":
    run(Power)
