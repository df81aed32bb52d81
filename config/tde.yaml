# Explores where TD errors are large (Ng §4.4.2).

learner: td
td: {intrinsic: {rewards: [tde]}}
