# Gr ≺ G: Table 3.3's for Robot Fetch.

learner: td
td: {contexts: [ground, goal]}
