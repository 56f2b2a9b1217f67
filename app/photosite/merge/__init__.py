"""Merges the frames of a burst or a bracket. Only `task` is imported before a merge begins, and it needs no OpenCV."""
