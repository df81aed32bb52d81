# First-order features, with weights for each ground action (DW in Ng §3.7.3).

learner: td
td: {decoupled: true}
