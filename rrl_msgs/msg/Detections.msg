# What the robot sees, in base_footprint.
std_msgs/Header header
Thing[] things
float32[] obstacles  # x and y of each point at which the laser meets something that is not mapped
