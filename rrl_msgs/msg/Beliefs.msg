# All that perception believes. Published on every change, and at least once a second.
std_msgs/Header header
Fact[] facts
Thing[] things  # where people and items were last seen, in the map
Request[] open_requests
