"""Gazebo, and its bridge to ROS."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from rclpy.node import Node

from rrl_ros.nodes.gazebo_physics import GazeboPhysics
from rrl_ros.nodes.gazebo_sensors import GazeboSensors
from rrl_ros.nodes.ideal_sensors import IdealSensors
from rrl_ros.nodes.shell import run_node
from rrl_ros.nodes.simulator import SimulatorNode
from rrl_ros.scenario.scenario import load_scenario
from rrl_ros.scenario.sdf.world import WORLD
from rrl_ros.simulation.world import World


def _sensing(
    node: Node, world: World, physics: GazeboPhysics, arguments: Namespace
) -> Callable[[], None]:
    if arguments.sensors == "rendered":
        rendered = GazeboSensors(node, physics, arguments.seed)
        return lambda: rendered.publish(world.now, world.silent)
    ideal = IdealSensors(node)
    return lambda: ideal.publish(world.reading, world.silent)


def work(node: Node, arguments: Namespace) -> None:
    scenario = load_scenario(arguments.folder)
    physics = GazeboPhysics(scenario, arguments.folder / WORLD)
    world = World(scenario, physics, arguments.seed)
    sense = _sensing(node, world, physics, arguments)
    simulator = SimulatorNode(node, world, arguments.pace, sense)
    if not arguments.video:
        simulator.run()
        return
    from rrl_ros.nodes.gazebo_camera import Camera

    with Camera(node, physics, scenario, arguments.video) as camera:
        simulator.run(lambda: camera.shoot(world.now))


if __name__ == "__main__":
    run_node("gazebo_bridge", work, seed=int, pace=float, video=Path, sensors=str)
