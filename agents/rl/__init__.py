"""Reinforcement learning agents, pre-training and inference with trained policies."""
