# L: the agent's location (Ng §3.4.2).

learner: td
td: {contexts: [location]}
