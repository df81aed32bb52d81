"""The desk: it keeps the list of open requests."""

from argparse import Namespace

import rclpy
from rclpy.node import Node
from rrl_msgs import msg

from rrl_ros.nodes.shell import ORDERS, REQUESTS, STATE, run_node


def work(node: Node, arguments: Namespace) -> None:
    orders = node.create_publisher(msg.Requests, ORDERS, STATE)
    node.create_subscription(msg.Requests, REQUESTS, orders.publish, STATE)
    rclpy.spin(node)


if __name__ == "__main__":
    run_node("desk", work)
