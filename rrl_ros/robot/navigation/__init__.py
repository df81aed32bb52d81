"""Getting about: the floor, paths, exploring it, and what is in the way."""
