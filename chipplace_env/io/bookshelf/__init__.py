"""Readers for Bookshelf designs, and the reader and writer of `.pl` placements."""
