"""The open photos, and the filmstrip."""
