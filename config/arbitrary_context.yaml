# A free variable always stands for the same object (⊥ in Ng §3.7.2).

learner: td
td: {contexts: [arbitrary]}
