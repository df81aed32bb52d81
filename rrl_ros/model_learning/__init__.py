"""Models of how a world changes, learned from its transitions."""
