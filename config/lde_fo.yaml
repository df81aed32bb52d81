# First-order dead-end situations (Ng Eq. 4.6).

learner: td
dead_ends: {traps: false}
