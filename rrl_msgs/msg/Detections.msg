# What the logical camera sees, in base_footprint.
std_msgs/Header header
Thing[] things
