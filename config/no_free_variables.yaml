# First-order, with bound variables only (¬★ in Ng §3.7.2).

learner: td
td: {free_variables: false, contexts: []}
