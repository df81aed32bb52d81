"""What this machine has and lacks, and the interfaces that are built on it."""
