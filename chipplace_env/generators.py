"""Generators of seeded synthetic designs."""

from .designs.chip_generator import chip
from .designs.generators import clustered, planted, soc, tutorial
from .designs.toy_chip import write_toy_chip

__all__ = ["chip", "clustered", "planted", "soc", "tutorial", "write_toy_chip"]
