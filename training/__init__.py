"""Everything that makes Photosite's models. Run `python -m training --help`."""
