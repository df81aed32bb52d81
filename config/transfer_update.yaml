# Transfer mode 3 (Ng §3.6), with --init: go on learning it, and add a ground one.

learner: td
td: {approximation: ensemble}
