"""Reads Lightroom's presets and sidecars, and finds Photosite's settings for theirs."""
