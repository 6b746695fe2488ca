"""The transition dynamics, observations and rewards of a batch of episodes."""
