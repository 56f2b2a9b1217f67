"""A simulated camera, for the sample photo, tests and benchmarks."""
