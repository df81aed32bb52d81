# Learns in a model before its first real episode (Ng Algorithm 16).

learner: td
td: {dyna: {}}
