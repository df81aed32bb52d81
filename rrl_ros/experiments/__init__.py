"""Methods × problems × seeds, on the local cores or on a cluster."""
