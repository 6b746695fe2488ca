"""Adapters for Stable-Baselines3. No other package imports that library."""
