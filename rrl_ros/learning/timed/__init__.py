"""Durations, deadlines, and objects that come and go, on any domain (Ng §5.2 to §5.4)."""
