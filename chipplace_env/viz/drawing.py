"""Drawing placements and netlists on existing matplotlib axes. Names are never parsed as math."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Patch

from ..core.design import Design, Placement
from ..core.geometry import Array, expand_boxes, make_centred_boxes
from ..core.legality import NodeBoxes, compute_channel_boxes
from ..core.netlist import Kind
from .frames import CANVAS_COLOR, CELL_COLOR, FIXED_COLOR, PORT_COLOR, assign_macro_colors

MAX_ANNOTATED_NODES = 40  # Names are drawn up to this many macros, and nets up to this many nodes.
_MAX_NAME_LENGTH = 8  # in characters: a longer macro name is not drawn
_MAX_DRAWN_CELLS = 100_000  # Standard cells are subsampled to at most this many.
_MAX_LARGE_FONT_GATES = 60  # With more gates, the tick labels of a gate matrix use a smaller font.
_RULE_STYLES: dict[str, dict[str, Any]] = {
    "halo": {"facecolor": "#f2cf5b", "alpha": 0.6, "linewidth": 0},
    "channel": {"facecolor": "#e45756", "alpha": 0.7, "linewidth": 0},
    "partial blockage": {
        "facecolor": "none",
        "edgecolor": "#b0b5bc",
        "hatch": "..",
        "linewidth": 0.5,
    },
    "fence": {"facecolor": "none", "edgecolor": "#2a7f3f", "linewidth": 1.6, "zorder": 4},
    "region": {"facecolor": "none", "edgecolor": "#2a7f3f", "linestyle": "--", "zorder": 4},
    "guide": {"facecolor": "none", "edgecolor": "#2a7f3f", "linestyle": ":", "zorder": 4},
}


def draw_placement(axes: Axes, placement: Placement, title: str) -> None:
    """Draw `placement` with `title` on existing matplotlib `axes`, in the design's units."""
    design = placement.design
    boxes = make_centred_boxes(placement.centre, placement.size)
    _draw_boxes(axes, np.array([design.canvas]), CANVAS_COLOR, edgecolors=FIXED_COLOR)
    cells = np.flatnonzero(design.soft)
    stride = len(cells) // _MAX_DRAWN_CELLS + 1
    _draw_boxes(axes, boxes[cells[::stride]], CELL_COLOR, alpha=0.8, linewidths=0)
    _draw_boxes(axes, design.obstacles, FIXED_COLOR)
    _draw_rules(axes, placement)
    macro_colors = assign_macro_colors(design)
    _draw_boxes(axes, boxes[design.macros], macro_colors, edgecolors="white", linewidths=0.6)
    port_centres = placement.centre[design.kind == Kind.PORT]
    axes.scatter(port_centres[:, 0], port_centres[:, 1], s=3, c=PORT_COLOR, linewidths=0)
    if len(design.names) <= MAX_ANNOTATED_NODES:
        first_pins = design.net_start[design.pin_net]
        edges = np.column_stack([design.pin_node[first_pins], design.pin_node])
        draw_edges(axes, placement.centre, edges, design.net_weight[design.pin_net], zorder=3)
    if len(design.macros) <= MAX_ANNOTATED_NODES:
        draw_macro_names(axes, design, placement.centre[design.macros])
    axes.autoscale_view()
    axes.set_aspect("equal")
    axes.set_axis_off()
    set_title(axes, title)


def draw_gate_matrix(axes: Axes, placement: Placement, title: str) -> None:
    """Draw the nets of a gate matrix `placement` on tracks, on `axes` with `title`.

    The left-edge algorithm puts each net on the lowest track that is free at its leftmost pin,
    which minimizes the number of tracks.
    """
    design = placement.design
    pin_xs_by_net = np.split(placement.centre[design.pin_node, 0], design.net_start[1:-1])
    sorted_nets = sorted((pin_xs for pin_xs in pin_xs_by_net if len(pin_xs)), key=np.min)
    track_ends: list[float] = []
    for net_index, pin_xs in enumerate(sorted_nets):
        free_tracks = (track for track, end in enumerate(track_ends) if end < pin_xs.min())
        track = next(free_tracks, len(track_ends))
        track_ends[track : track + 1] = [pin_xs.max()]  # Appends if the track is new.
        pin_ys = np.full(len(pin_xs), track + 1)
        axes.plot(np.sort(pin_xs), pin_ys, "o-", markersize=4, color=get_series_color(net_index))
    gate_xs = placement.centre[design.macros, 0]
    axes.vlines(gate_xs, 0.5, len(track_ends) + 0.5, colors=CELL_COLOR, zorder=0)
    names = [sanitize_label(design.names[node]) for node in design.macros]
    font_size = 7 if len(gate_xs) <= _MAX_LARGE_FONT_GATES else 4
    axes.set_xticks(gate_xs, names, rotation=90, fontsize=font_size, parse_math=False)
    axes.set_yticks(range(1, len(track_ends) + 1))
    axes.set_ylabel("track")
    set_title(axes, title)


def draw_edges(axes: Axes, points: Array, edges: Array, weights: Array, zorder: int) -> None:
    """Draw the edges of a graph as straight lines.

    Args:
        axes: where to draw.
        points: (nodes, 2) positions.
        edges: (edges, 2) indices into `points`.
        weights: (edges,) determine the line widths, relative to the largest.
        zorder: matplotlib's drawing order.
    """
    style: dict[str, Any] = {"colors": PORT_COLOR, "alpha": 0.3, "zorder": zorder}
    widths = 0.3 + 2.2 * weights / (weights.max(initial=0) or 1)
    axes.add_collection(LineCollection(list(points[edges]), linewidths=widths, **style))


def draw_macro_names(axes: Axes, design: Design, points: Array) -> None:
    """Write the short macro names of `design` on `axes`, at the finite (macros, 2) `points`."""
    style: dict[str, Any] = {"ha": "center", "va": "center", "color": "white", "zorder": 5}
    for node, (x, y) in zip(design.macros, points, strict=True):
        name = design.names[node]
        if np.isfinite(x) and len(name) <= _MAX_NAME_LENGTH:
            axes.text(x, y, sanitize_label(name), parse_math=False, fontsize=7, **style)


def get_series_color(index: int) -> tuple[float, float, float, float]:
    """Return the RGBA color of the data series `index`. The colors repeat after ten."""
    return colormaps["tab10"](index % 10)


def sanitize_label(text: str) -> str:
    """Return `text` with each unprintable character, except newline, replaced by `?`."""
    return "".join(
        character if character.isprintable() or character == "\n" else "?" for character in text
    )


def set_title(axes: Axes, title: str) -> None:
    """Set the title of `axes` to the literal text `title`."""
    axes.set_title(sanitize_label(title), parse_math=False, fontsize=10)


def _draw_boxes(axes: Axes, boxes: Array, color: Any, **style: Any) -> None:
    """Draw (n, 4) `boxes` on `axes`, filled with `color` unless `style` has a `facecolor`."""
    corners = np.nan_to_num(boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]]).reshape(-1, 4, 2)
    axes.add_collection(PolyCollection(list(corners), **{"facecolor": color} | style))


def _draw_rules(axes: Axes, placement: Placement) -> None:
    """Draw the halos, channels, partial blockages and regions of `placement` on `axes`.

    The legend lists only those that the design has.
    """
    design = placement.design
    macros = np.flatnonzero((design.kind == Kind.MACRO) & placement.placed)
    macro_shapes = NodeBoxes(
        make_centred_boxes(placement.centre[macros], placement.size[macros]), macros
    )
    halos = design.rules.get_halos(macros, placement.orientation[macros])
    has_visible_halo = halos.any(axis=1) & ~design.fixed[macros]
    macro_channels = compute_channel_boxes(placement, macro_shapes).boxes
    boxes_by_rule = {
        "partial blockage": design.floorplan.screens,
        "halo": expand_boxes(macro_shapes.boxes, halos)[has_visible_halo],
        "channel": np.vstack([macro_channels, design.rules.io_channel_boxes]),
    }
    for region in design.floorplan.regions:
        previous_boxes = boxes_by_rule.get(region.kind, np.zeros((0, 4)))
        boxes_by_rule[region.kind] = np.vstack([previous_boxes, region.boxes])
    visible_rules = [rule for rule in boxes_by_rule if len(boxes_by_rule[rule])]
    for rule in visible_rules:
        _draw_boxes(axes, boxes_by_rule[rule], None, **_RULE_STYLES[rule])
    if visible_rules:
        axes.legend(
            handles=[Patch(label=rule, **_RULE_STYLES[rule]) for rule in visible_rules],
            frameon=False,
            fontsize=7,
            columnspacing=0.8,
            loc="upper center",
            bbox_to_anchor=(0.5, 0.03),
            ncols=6,
        )
