# The items and callers that a robot has stopped trying to serve.
string[] names
string[] reasons
string[] ids  # of the request for each item; empty for a caller
