"""Kernel compilation with numba. No other package uses numba's internals."""
