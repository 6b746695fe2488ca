"""Tokenizers, record readers and diagnostics shared by the file formats."""
