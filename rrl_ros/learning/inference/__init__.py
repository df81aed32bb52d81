"""Reads goals, the location, terminal states and dead ends out of a domain."""
