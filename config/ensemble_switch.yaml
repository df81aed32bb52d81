# Acts by the first-order approximation, and later by the ground one (Ng Eq. 3.9).

learner: td
td: {approximation: ensemble, switch_after: 750}
