"""The `rrl` command. Each file imports its heavy needs late, so that `--help` is quick."""
