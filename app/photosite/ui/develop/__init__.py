"""The canvas and the panel for the photo that is being edited."""
