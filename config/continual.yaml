# The instances one after another (Ng §4.5.5), explored by TDE.

learner: td
continual: true
td: {intrinsic: {rewards: [tde]}}
