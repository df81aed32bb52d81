"""LQ-RRL: a linear Q-function over first-order features (Ng 2022, chapter 3)."""
