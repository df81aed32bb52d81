"""Any RDDL domain as a robot's job: topics give its facts, and action servers do its actions."""
