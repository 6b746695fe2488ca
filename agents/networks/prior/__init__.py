"""The mean-field prior over macro positions."""
