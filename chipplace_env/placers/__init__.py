"""Standard cells: clustering, global placement, legalization and detailed placement."""
