"""Merges the frames of a burst or a bracket. The only user of OpenCV, which is loaded when a merge begins."""
