# TDE after Dyna (Ng §4.5.4).

learner: td
td: {dyna: {}, intrinsic: {rewards: [tde]}}
