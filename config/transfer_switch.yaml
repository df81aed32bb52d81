# Transfer mode 1 (Ng §3.6), with --init: keep it unchanged, and switch to the ground one.

learner: td
td: {approximation: ensemble, freeze_transferred: true, switch_after: 750}
