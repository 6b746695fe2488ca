"""Static timing analysis with OpenSTA, and the delay model."""
