# As count, but learned by an approximation (Ng §4.4.2).

learner: td
td: {intrinsic: {rewards: [count_approximated]}}
