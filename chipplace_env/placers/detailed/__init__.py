"""Detailed placement of legalized standard cells."""
