"""What Photosite keeps on disk."""
