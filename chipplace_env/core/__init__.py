"""Designs, placements, geometry and legality: the types that every other layer builds on."""
