# The action that the policy has just chosen.
builtin_interfaces/Time stamp
string action
string[] objects
float64 value  # its Q-value
string reason  # why this one rather than the next best, as `rrl explain` puts it
float64 seconds  # that it took to choose, on the wall clock
