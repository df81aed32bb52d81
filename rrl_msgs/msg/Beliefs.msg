# All that perception believes. Published on every change, and at least once a second.
std_msgs/Header header
Fact[] facts
Thing[] things  # where people and items were last seen, in the map
Request[] open_requests
Request[] served  # until they are no longer among the orders
string[] lost_items  # items that it has stopped looking for
string[] lost_reasons
float64[3] pose  # the robot's x, y and yaw in the map
Berth[<=1] berth  # if its request is part of a joint goal
