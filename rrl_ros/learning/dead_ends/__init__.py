"""Learning from dead ends (Ng §4.4.1): what led to one is kept out of the agent's options."""
