# The ground approximation (Ng §3.2). It fits only instances with the same objects.

learner: td
td: {approximation: ground}
