# The simulator's true state, in the map. For the referee alone.
std_msgs/Header header
Thing robot
float64[] joints  # in the order of joint_states
Thing[] items
string held  # the item in the gripper, if any
Thing[] others  # people and unmapped obstacles that faults have moved or brought
Figure[] peers  # the other robots of a fleet
