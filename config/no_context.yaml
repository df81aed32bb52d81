# A free variable may stand for any object (∅ in Ng §3.7.2).

learner: td
td: {contexts: []}
