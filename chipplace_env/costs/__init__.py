"""Placement cost functions, one module per objective, shared by the environments and agents."""
