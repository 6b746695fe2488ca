"""Policy networks, their graph inputs and their compiled inference path."""
