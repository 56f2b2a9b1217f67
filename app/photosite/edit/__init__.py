"""What the photographer has asked for, as plain data."""
