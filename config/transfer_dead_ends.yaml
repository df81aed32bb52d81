# The default learner, with --init: its dead-end situations, and nothing else of it.

carry: dead_ends
dead_ends: {}
