# Where a robot is, and what room it takes up. Points are x, y, x, y... in the map.
builtin_interfaces/Time stamp
string robot
float64[3] pose
float32[] path  # what is left of the one that it has reserved
float64 reserved_at  # the earlier goes first
float32[] wish  # the way that it asks others to clear
float64 wished_at
bool is_working  # its arm may be out
string ready_for  # the id of the joint goal whose hand-over it could begin
