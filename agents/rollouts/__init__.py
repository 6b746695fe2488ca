"""Episode collection and the action distribution. Nothing here imports torch."""
