# G: the objects of the active goals. Table 3.3's for Advising and Tireworld.

learner: td
td: {contexts: [goal]}
