# Explores by how seldom it has taken each step, from a table (COUNT in Ng §4.4.2).

learner: td
td: {intrinsic: {rewards: [count]}}
