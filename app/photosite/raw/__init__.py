"""A file becomes a Mosaic."""
