"""Gazebo, and its bridge to ROS."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from rclpy.node import Node

from rrl_ros.nodes.gazebo_physics import GazeboPhysics
from rrl_ros.nodes.gazebo_sensors import GazeboSensors
from rrl_ros.nodes.shell import run_node
from rrl_ros.nodes.simulator import SimulatorNode
from rrl_ros.scenario.scenario import load_scenario
from rrl_ros.scenario.sdf.world import WORLD
from rrl_ros.simulation.avatar import Avatar
from rrl_ros.simulation.world import World


def work(node: Node, arguments: Namespace) -> None:
    scenario = load_scenario(arguments.folder)
    physics = GazeboPhysics(scenario, arguments.folder / WORLD)
    world = World(scenario, physics, arguments.seed)

    def rendered(own: Node, robot: Avatar) -> Callable[[], None]:
        sensors = GazeboSensors(own, physics, arguments.seed)
        return lambda: sensors.publish(robot.now, world.silent)

    sensing = rendered if arguments.sensors == "rendered" else None
    simulator = SimulatorNode(node, world, arguments.pace, sensing)
    if not arguments.video:
        simulator.run()
        return
    from rrl_ros.nodes.gazebo_camera import Camera

    with Camera(simulator.first_robot, physics, scenario, arguments.video) as camera:
        simulator.run(lambda: camera.shoot(world.now))


if __name__ == "__main__":
    run_node("gazebo_bridge", work, seed=int, pace=float, video=Path, sensors=str)
