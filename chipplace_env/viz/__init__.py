"""Visualization: raster frames with Pillow, and figures with matplotlib."""
