"""The Gazebo world of a scenario, as SDF."""
