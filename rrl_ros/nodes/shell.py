"""What every node needs: a way to start and stop, and the topics' names and qualities."""

import argparse
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import uninstall_signal_handlers
from rclpy.utilities import remove_ros_args

from rrl_ros.reports.journal import keeping_journal

STATE = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""For topics whose last message is all that a newcomer needs."""

REQUESTS = "/requests"
ORDERS = "orders"
"""The callers, and the requests that are still open, from wherever they came."""
ASSIGNMENT, TENDER, PRESENCE = "assignment", "/fleet/tender", "/fleet/presence"
GROUND_TRUTH = "/ground_truth"
FACTS = "facts"
"""Those of a job's own domain."""


def optional_interface(module: str, name: str) -> Any:
    """None if its package is not installed. A simulated run needs none of these."""
    return getattr(import_module(module), name) if find_spec(module.partition(".")[0]) else None


def controller_topic(part: str) -> str:
    return f"{part}_controller/joint_trajectory"


def controller_action(part: str) -> str:
    return f"{part}_controller/follow_joint_trajectory"


def conclude(handle: Any, *, has_succeeded: bool) -> None:
    """Give an action's goal its final status."""
    if has_succeeded:
        handle.succeed()
    elif handle.is_cancel_requested:
        handle.canceled()
    else:
        handle.abort()


class StopSignal:
    """Keeps ROS up after Ctrl-C, for a node that must cancel its goals before it exits."""

    def __init__(self) -> None:
        self.has_come = False
        uninstall_signal_handlers()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._note)

    def _note(self, *_: object) -> None:
        self.has_come = True


def run_node(
    name: str, work: Callable[[Node, argparse.Namespace], None], **options: Callable[[str], object]
) -> None:
    """Each node takes a folder, then `options` by name, then the usual ROS arguments."""
    parser = argparse.ArgumentParser(prog=name)
    parser.add_argument("folder", type=Path)
    for option, convert in options.items():
        parser.add_argument(f"--{option.replace('_', '-')}", type=convert)
    arguments = parser.parse_args(remove_ros_args(sys.argv)[1:])
    rclpy.init()
    try:
        with (
            suppress(KeyboardInterrupt, ExternalShutdownException),
            keeping_journal(arguments.folder, name),
        ):
            work(rclpy.create_node(name, start_parameter_services=False), arguments)
    except Exception:
        if rclpy.ok():  # otherwise a signal closed the context under some call
            raise
    finally:
        rclpy.try_shutdown()
