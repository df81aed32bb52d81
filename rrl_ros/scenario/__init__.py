"""A scenario file, and what it gives: a floor plan, an RDDL instance, an SDF world, a score."""
