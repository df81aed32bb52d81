# First-order, with plain iFDD+ (Ng §3.1.1).

learner: td
td: {discovery: ifdd, threshold: 3}
