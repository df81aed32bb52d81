"""CERRLA (Sarjant 2013): searches directly for a short, ordered list of relational rules."""
