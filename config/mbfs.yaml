# Base features selected by a model (Ng §4.3.1), to the depth ν = 3.

learner: td
td: {mbfs: {}}
