"""Shares deliveries among several robots (Ng §5.7)."""
