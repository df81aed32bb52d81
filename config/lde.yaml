# Learning from dead ends (Ng §4.4.1): ground situations, with subsumption alone.

learner: td
dead_ends: {first_order: false, traps: false, generalise: false, daring: 0}
