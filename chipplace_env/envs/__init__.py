"""The Gymnasium environments, and the batched engine that implements them."""
