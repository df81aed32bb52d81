# All the sensors at one moment, as perception makes them out. None comes while one is silent.
std_msgs/Header header
float64[3] pose  # x, y and yaw in the map
float64[2] spread  # standard deviations of the position and of the yaw
float64[] joints  # torso, arm 1 to 7, left and right finger, head pan and tilt
Thing[] things  # in base_footprint
float32[] obstacles  # as in Detections
float32 sight  # how far this camera frame was sure to show people; 0 if there is no new frame
