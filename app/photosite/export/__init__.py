"""Photos become files."""
