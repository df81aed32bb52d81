"""A policy and its decisions, in words."""
