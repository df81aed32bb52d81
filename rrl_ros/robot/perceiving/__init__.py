"""From readings to beliefs."""
