# An upright thing, in the frame of the message that holds it.
uint8 ITEM=0
uint8 PERSON=1
uint8 OBSTACLE=2  # someone nearby whom the camera does not see; has no name
uint8 ROBOT=3

uint8 kind
string name
float64 x
float64 y
float64 z
float64 yaw
