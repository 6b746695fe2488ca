"""Public plotting API: the figures and animations that the CLI commands save."""

from .viz.drawing import draw_placement
from .viz.figures import (
    curves_figure,
    netlist_figure,
    placement_figure,
    placements_figure,
    png_bytes,
    routes_figure,
    save_figure,
    save_gif,
)

__all__ = [
    "curves_figure",
    "draw_placement",
    "netlist_figure",
    "placement_figure",
    "placements_figure",
    "png_bytes",
    "routes_figure",
    "save_figure",
    "save_gif",
]
