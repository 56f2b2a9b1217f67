"""Photosite: a raw editor that demosaics and denoises in one learned step."""

__version__ = "0.1.0"
