# First-order dead-end situations and traps (Ng §4.4.1).

learner: td
dead_ends: {}
