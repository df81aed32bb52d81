# A flat battery strands the robot, so it learns to avoid dead ends too.
dead_ends: {}
episodes: 4000
