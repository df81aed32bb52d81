"""The simulator for machines without Gazebo."""

from argparse import Namespace

from rclpy.node import Node

from rrl_ros.nodes.shell import run_node
from rrl_ros.nodes.simulator import SimulatorNode
from rrl_ros.scenario.scenario import load_scenario
from rrl_ros.simulation.kinematic import KinematicPhysics
from rrl_ros.simulation.world import World


def work(node: Node, arguments: Namespace) -> None:
    scenario = load_scenario(arguments.folder)
    world = World(scenario, KinematicPhysics(scenario), arguments.seed)
    SimulatorNode(node, world, arguments.pace).run()


if __name__ == "__main__":
    run_node("kinematic_simulator", work, seed=int, pace=float)
