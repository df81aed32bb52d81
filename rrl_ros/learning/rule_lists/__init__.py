"""Policies that are ordered lists of rules: their text, and how they decide."""
