# A robot as it really is.
float64[3] pose  # x, y and yaw
float64[] joints
string held
