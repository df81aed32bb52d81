"""The one vocabulary of failures, which rrl_msgs/ErrorCode repeats."""

from enum import IntEnum
from typing import NamedTuple


class ErrorCode(IntEnum):
    NONE = 0
    CANCELLED = 1
    TIMED_OUT = 2
    INVALID_GOAL = 3
    NOT_LOCALISED = 4
    NO_PATH = 5
    NOT_FOUND = 6
    OUT_OF_REACH = 7
    GRASP_FAILED = 8
    NO_ROOM = 9
    NO_ANSWER = 10
    SENSORS_SILENT = 11
    SERVER_LOST = 12


class Outcome(NamedTuple):
    code: ErrorCode = ErrorCode.NONE
    message: str = ""


class ActionError(Exception):
    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(message)
        self.outcome = Outcome(code, message)
