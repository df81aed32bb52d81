# Explores along the shortest known ways to a goal (Ng Eq. 4.10).

learner: td
td: {intrinsic: {rewards: [t2g]}}
