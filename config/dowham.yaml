# Explores the actions that seldom change anything, where they do (Ng Eq. 4.9).

learner: td
td: {intrinsic: {rewards: [dowham]}}
