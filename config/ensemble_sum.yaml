# Acts by the mean of a first-order and a ground approximation (Ng Eq. 3.8).

learner: td
td: {approximation: ensemble}
