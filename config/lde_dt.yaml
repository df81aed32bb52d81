# Ground situations that lead into dead-end traps too (Ng Algorithm 15).

learner: td
dead_ends: {first_order: false, generalise: false, daring: 0}
