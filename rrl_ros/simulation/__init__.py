"""What both simulators share, and the kinematic one. Only this package knows the truth."""
