# Who is calling now, and every request that has reached the robots, oldest first.
string[] callers
Request[] requests
