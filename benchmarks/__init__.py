"""Timings. Run `python -m benchmarks`."""
