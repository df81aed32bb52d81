# The items and callers that a robot has stopped trying to serve.
string[] names
string[] reasons
