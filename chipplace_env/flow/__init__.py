"""Evaluation after placement: global routing, parasitics and timing."""
