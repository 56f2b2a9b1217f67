"""Training a network, and making a model of it."""
