"""Readers and writers of design and placement files, with one module or package per format."""
