"""Makes the pictures in docs/images from the present program."""
