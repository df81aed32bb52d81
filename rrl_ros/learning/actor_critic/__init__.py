"""The default learner: a natural actor-critic that discovers its own features."""
