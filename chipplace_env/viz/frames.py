"""Fast raster rendering of a placement, for videos. Pillow is imported on first use."""

import numpy as np

from ..core.design import Design, Placement
from ..core.geometry import Array, make_centred_boxes
from ..core.netlist import Kind

PALETTE = ("#4c78a8", "#f58518", "#54a24b", "#b279a2", "#e45756", "#72b7b2", "#eeca3b", "#9d755d")
CELL_COLOR = "#c9d3df"
FIXED_COLOR = "#6b7078"
PORT_COLOR = "#22252a"
CANVAS_COLOR = "#f7f7f4"
_FRAME_SIZE = 512  # width and height, in pixels
_MARGIN = 8  # minimum distance from the canvas to the frame's edge, in pixels
_PORT_SIZE = 2  # side of an IO pin's marker, in pixels


def assign_macro_colors(design: Design) -> list[str]:
    """Return a color for each macro of `design`.

    Macros get the same color if a generator gave them the same cluster label or, without labels, if
    they have the same size, as the memories of one type do.
    """
    sizes = design.size[design.macros]
    groups = design.provenance.labels or np.unique(sizes, axis=0, return_inverse=True)[1].ravel()
    return [PALETTE[group % len(PALETTE)] for group in groups]


def render_frame(placement: Placement) -> Array:
    """Return a (512, 512, 3) uint8 RGB image of `placement`. Unplaced nodes are omitted."""
    from PIL import Image, ImageDraw

    design = placement.design
    scale = (_FRAME_SIZE - 2 * _MARGIN) / design.extent.max()
    offset = (_FRAME_SIZE - design.extent * scale) / 2 - design.origin * scale
    image = Image.new("RGB", (_FRAME_SIZE, _FRAME_SIZE), "white")
    image_draw = ImageDraw.Draw(image)

    def draw_boxes(boxes: Array, fills: list[str] | str, outline: str | None = None) -> None:
        """Draw (n, 4) `boxes` with one or n `fills`, and an optional `outline` color."""
        pixel_boxes = np.clip(boxes * scale + np.tile(offset, 2), -1, _FRAME_SIZE)
        for index in np.flatnonzero(np.isfinite(pixel_boxes[:, 0])):
            fill = fills if isinstance(fills, str) else fills[index]
            image_draw.rectangle(pixel_boxes[index].tolist(), fill, outline)

    node_boxes = make_centred_boxes(placement.centre, placement.size)
    port_centres = placement.centre[design.kind == Kind.PORT]
    draw_boxes(np.array([design.canvas]), CANVAS_COLOR, FIXED_COLOR)
    draw_boxes(node_boxes[design.soft], CELL_COLOR)
    draw_boxes(design.obstacles, FIXED_COLOR)
    draw_boxes(node_boxes[design.macros], assign_macro_colors(design), "white")
    draw_boxes(make_centred_boxes(port_centres, np.array(_PORT_SIZE / scale)), PORT_COLOR)
    return np.asarray(image)[::-1].copy()
