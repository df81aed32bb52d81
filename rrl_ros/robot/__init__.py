"""All that runs on a robot, free of ROS: geometry, planning, perception and skills."""
