"""PDDL2.1: a schedule written out, and a user's own domain planned with (Ng §5.7.2)."""
