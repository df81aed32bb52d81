# Base features selected by a model (Ng §4.3.1), to the depth ν = 2.

learner: td
td: {mbfs: {nu: 2}}
