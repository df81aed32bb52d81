"""Gazebo's Python API, whose modules are named after the release that is installed."""

from importlib import import_module

from rrl_ros.installation.needs import GAZEBO_RELEASES, gazebo_release

_release = gazebo_release() or GAZEBO_RELEASES[0]

Pose3d = import_module(_release.math).Pose3d
Boolean = import_module(f"{_release.msgs}.boolean_pb2").Boolean
Empty = import_module(f"{_release.msgs}.empty_pb2").Empty
Image = import_module(f"{_release.msgs}.image_pb2").Image
LaserScan = import_module(f"{_release.msgs}.laserscan_pb2").LaserScan
sim = import_module(_release.sim)
transport = import_module(_release.transport)
