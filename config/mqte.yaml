# Breaks ties by looking ahead in a maximum-likelihood model (Ng §3.5.1).

learner: td
td: {mqte: {}}
