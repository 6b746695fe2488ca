"""The global router."""
