# The default learner, which also learns to avoid dead ends.

dead_ends: {}
