"""From a Mosaic and an Edit to pixels."""
