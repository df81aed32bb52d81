"""Policies over first-order features: learning them, playing them, and searching with them."""
