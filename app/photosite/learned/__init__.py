"""The network, run in tiles."""
