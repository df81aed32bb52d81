# What each goal of a tender would take one robot. Infinite is no bid.
builtin_interfaces/Time stamp  # the tender's
# A row for each place and a last for where the robot is, with a column for each goal: the seconds
# from there until it could begin the last action.
float64[] leads
float64[] finals  # the seconds of that action
