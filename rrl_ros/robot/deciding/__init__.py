"""From beliefs to the next action, and what the robot learns from it."""
