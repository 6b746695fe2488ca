"""The placement problem: a design with an objective, action grid, macro order and orientations."""
