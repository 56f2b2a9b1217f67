"""The open photos: the grid, the filmstrip, and culling."""
