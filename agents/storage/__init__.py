"""Weights files, checkpoints, content hashes, and the migrations of stored data."""
