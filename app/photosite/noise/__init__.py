"""How noisy a mosaic is."""
