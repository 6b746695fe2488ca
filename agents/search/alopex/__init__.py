"""Alopex, a correlation-based stochastic optimizer."""
