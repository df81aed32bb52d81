# With --init (Ng §4.5.3): its dead-end situations, and a new approximation.

learner: td
carry: dead_ends
dead_ends: {}
