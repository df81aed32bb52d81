"""RDDL files, compiled to a circuit that Numba kernels step."""
