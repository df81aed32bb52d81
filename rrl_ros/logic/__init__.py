"""Facts, conjunctions of literals, and the matcher that tests one against the other."""
