"""The robot's actions, as generators that yield once per control tick."""
