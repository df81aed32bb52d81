"""GK-RRL: learns a model from a few real episodes, and a policy from many imagined ones."""
