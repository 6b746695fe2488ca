"""Agents that optimize a placement directly, without training a policy."""
