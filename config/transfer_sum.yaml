# Transfer mode 2 (Ng §3.6), with --init: keep it unchanged, and add a ground one.

learner: td
td: {approximation: ensemble, freeze_transferred: true}
