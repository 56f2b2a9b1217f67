"""Scores on held-out photographs and on real frames."""
