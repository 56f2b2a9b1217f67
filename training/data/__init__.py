"""Photographs and drawn scenes become pairs of a noisy mosaic and its truth."""
