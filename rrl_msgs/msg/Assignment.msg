# What a fleet tells one of its robots. It lapses after 15 s, unless the robot has the item.
builtin_interfaces/Time stamp
Requests orders  # one request or one caller, at most
string source  # where the request's item is
builtin_interfaces/Time moved_at  # and since when
Thing[] people  # wherever any robot has seen them
Berth[<=1] berth
Fact[] plan  # skills with their arguments, to follow for as long as they apply
