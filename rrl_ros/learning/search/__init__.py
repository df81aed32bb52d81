"""Planning at decision time, with the Q-function as a guide (Ng §4.3.2)."""
