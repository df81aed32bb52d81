# A robot's part in a joint goal.
string place
uint16 parts
float64[] stands  # x, y and yaw of its own and then the others', in the table's or the tray's frame
