"""The ROS 2 nodes: thin shells that turn messages into calls on the core."""
