# A ground approximation whose facts a model selects (Ng §4.3.1), with ν = 3.

learner: td
td: {approximation: ground, mbfs: {}}
