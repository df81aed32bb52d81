"""Instance generators for the domains in rddl/."""
