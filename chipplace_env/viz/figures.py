"""Figures of designs, placements and training curves, and their files. No display is needed."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..core.design import Design, Placement
from ..core.errors import StrPath, check_choice
from ..core.geometry import Array
from ..core.hpwl import build_oriented_nets
from ..costs.proxy.maps import build_proxy_maps, get_map_planes
from ..flow.checking import Routed
from ..io.files import write_bytes
from ..problem.problem import Problem
from .drawing import (
    MAX_ANNOTATED_NODES,
    draw_edges,
    draw_gate_matrix,
    draw_macro_names,
    draw_placement,
    get_series_color,
    sanitize_label,
    set_title,
)
from .frames import FIXED_COLOR, assign_macro_colors, render_frame

Curve = Sequence[Sequence[float]]  # (seconds, cost) pairs

_MAX_GIF_FRAMES = 100  # before the final frame
_GIF_DURATION_MS = 4000  # of all frames before the final one
_MIN_GIF_FRAME_MS = 40
_FINAL_GIF_FRAME_MS = 2000
_LEVEL_LINE_STYLES = ("--", ":", "-.")
_VIOLATION_COLOR = "#d62728"  # for critical paths and routing overflow
_MIN_CAPACITY = 1e-9  # in tracks; avoids division by zero at a fully blocked edge
_UTILIZATION_TOLERANCE = 1e-6  # keeps an exactly full edge from being colored as overflow
# Marker areas of the netlist figure, in square points: of a macro of mean size, and of all macros.
_MAX_MARKER_AREA = 420
_MAX_TOTAL_MARKER_AREA = 9000


def png_bytes(figure: Figure, dpi: int = 110) -> bytes:
    """Return `figure` encoded as a PNG file, at `dpi` pixels per inch."""
    return _encode_figure(figure, "png", dpi)


def _encode_figure(figure: Figure, file_format: str, dpi: int = 110) -> bytes:
    """Return `figure` encoded in matplotlib's `file_format`, at `dpi` pixels per inch."""
    stream = io.BytesIO()
    with warnings.catch_warnings():
        # A name may use a script that the font does not cover.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(stream, format=file_format, dpi=dpi)
    return stream.getvalue()


def save_figure(figure: Figure, path: StrPath) -> None:
    """Save `figure` to `path`, whose extension selects the format: .png, .pdf or .svg."""
    path = Path(path).expanduser()
    extension = path.suffix.lower()
    check_choice("a figure path's extension", extension, (".png", ".pdf", ".svg"))
    write_bytes(path, _encode_figure(figure, extension[1:]))


def save_gif(placement: Placement, order: Array, path: StrPath) -> None:
    """Save an animation that adds the macros one after another, and then the cells.

    Args:
        placement: the final placement.
        order: (macros,) integer indices into `design.macros`, such as `Problem.order`.
        path: a .gif file.
    """
    from PIL import Image

    path = Path(path).expanduser()
    check_choice("an animation path's extension", path.suffix.lower(), (".gif",))
    design = placement.design
    images = []
    for placed_count in np.unique(np.linspace(0, len(order), _MAX_GIF_FRAMES).astype(int)):
        centre = placement.centre.copy()
        centre[design.macros[order[placed_count:]]] = np.nan
        centre[design.floating] = np.nan
        images.append(
            Image.fromarray(render_frame(Placement(design, centre, placement.orientation)))
        )
    frame_duration = max(_GIF_DURATION_MS // len(images), _MIN_GIF_FRAME_MS)
    durations = [frame_duration] * len(images) + [_FINAL_GIF_FRAME_MS]
    images.append(Image.fromarray(render_frame(placement)))
    stream = io.BytesIO()
    images[0].save(
        stream, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0
    )
    write_bytes(path, stream.getvalue())


def curves_figure(
    curves: Mapping[str, Sequence[Curve]],
    title: str,
    levels: Mapping[str, float] | None = None,
    bands: Mapping[str, Curve] | None = None,
    **axes_settings: Any,
) -> Figure:
    """Plot step curves, by default of cost against time.

    Args:
        curves: by legend label, any number of curves of (x, y) rows. Each label has one color.
        title: the title of the axes.
        levels: by legend label, the y value of a horizontal reference line.
        bands: by label of `curves`, the (x, low, high) rows of a shaded range.
        **axes_settings: passed to matplotlib's `Axes.set`, for example `xlabel`.
    """
    levels = levels or {}
    figure = Figure((7.5, 4.2), layout="constrained")
    axes = figure.add_subplot()
    handles, labels = [], []
    for index, (label, series) in enumerate(curves.items()):
        color = get_series_color(index)
        if series:
            handles.append(Line2D([], [], color=color))
            labels.append(label)
        for curve in series:
            line_format = "o-" if len(curve) == 1 else "-"
            x, y = np.reshape(curve, (-1, 2)).T
            axes.step(x, y, line_format, where="post", color=color, linewidth=1.2)
        if bands and label in bands:
            x, low, high = np.transpose(bands[label])
            axes.fill_between(x, low, high, step="post", color=color, alpha=0.2, lw=0)
    for index, (label, level) in enumerate(levels.items()):
        line_style = _LEVEL_LINE_STYLES[index % len(_LEVEL_LINE_STYLES)]
        handles.append(axes.axhline(level, color=FIXED_COLOR, linestyle=line_style, linewidth=1))
        labels.append(label)
    labels = [sanitize_label(label) for label in labels]
    legend = figure.legend(handles, labels, loc="outside right center", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    axes.set(**{"xlabel": "time (s)", "ylabel": "cost"} | axes_settings)
    axes.spines[["top", "right"]].set_visible(False)
    set_title(axes, title)
    return figure


def placements_figure(placements: Mapping[str, Placement], columns: int = 4) -> Figure:
    """Plot `placements`, keyed by title, in a grid with at most `columns` columns.

    Gate matrices are plotted in one column, with their nets on tracks.
    """
    is_gate_matrix = next(iter(placements.values())).design.default_objective == "tracks"
    column_count = min(1 if is_gate_matrix else columns, len(placements))
    row_count = -(-len(placements) // column_count)  # ceiling division
    width = 10 if is_gate_matrix else 3.1 * column_count
    figure = Figure((width, 3.3 * row_count), layout="constrained")
    for index, (title, placement) in enumerate(placements.items(), 1):
        axes = figure.add_subplot(row_count, column_count, index)
        if is_gate_matrix and placement.placed.all():
            draw_gate_matrix(axes, placement, title)
        else:
            draw_placement(axes, placement, title)
    return figure


def placement_figure(placement: Placement, title: str | None = None, maps: bool = False) -> Figure:
    """Plot one placement.

    Args:
        placement: the placement to draw.
        title: defaults to the design's name.
        maps: whether to add the proxy cost's density and congestion maps beside it.
    """
    design = placement.design
    title = title or design.name
    if not maps:
        figure = placements_figure({title: placement})
        width = figure.get_figwidth()
        figure.set_size_inches(max(width, 6), 6 if width < 6 else 4)
        return figure
    figure = Figure((14, 4.6), layout="constrained")
    draw_placement(figure.add_subplot(1, 3, 1), placement, title)
    nets = build_oriented_nets(design, placement.orientation, drivers_first=True)
    density, horizontal_congestion, vertical_congestion = get_map_planes(
        build_proxy_maps(placement, nets)
    )
    congestion = np.maximum(horizontal_congestion, vertical_congestion)
    x0, y0, x1, y1 = design.canvas
    for index, (name, values) in enumerate([("density", density), ("congestion", congestion)], 2):
        axes = figure.add_subplot(1, 3, index)
        image = axes.imshow(values, "magma", vmin=0, origin="lower", extent=(x0, x1, y0, y1))
        figure.colorbar(image, shrink=0.8)
        axes.set_axis_off()
        set_title(axes, name)
    return figure


def routes_figure(routed: Routed) -> Figure:
    """Plot the placement of `routed` with its critical paths, beside its track utilization."""
    figure = Figure((11, 5.4), layout="constrained")
    _draw_critical_paths(figure.add_subplot(1, 2, 1), routed)
    _draw_track_utilization(figure, figure.add_subplot(1, 2, 2), routed)
    return figure


def _draw_critical_paths(axes: Axes, routed: Routed) -> None:
    """Draw the placement of `routed` on `axes`, with its worst timing paths if it was timed."""
    routes = routed.routes
    slacks = routed.slacks
    title = routes.placement.design.name
    if slacks:
        title += f": worst slack {slacks.worst:.3f} ns, TNS {slacks.total:.4g} ns"
    draw_placement(axes, routes.placement, title)
    for rank, (_, pins) in enumerate(slacks.paths if slacks else ()):
        line_width, alpha = (0.8, 0.5) if rank else (1.6, 1)
        x, y = routes.trees.pin_position[pins].T
        axes.plot(x, y, linewidth=line_width, color=_VIOLATION_COLOR, zorder=6, alpha=alpha)


def _draw_track_utilization(figure: Figure, axes: Axes, routed: Routed) -> None:
    """Draw usage / capacity per gcell of `routed` on `axes`, and add a color bar to `figure`."""
    routes = routed.routes
    gcells = routes.gcell_grid
    utilization = (routes.usage / np.maximum(gcells.capacity, _MIN_CAPACITY)).max(axis=0)
    x0, y0 = gcells.origin
    x1, y1 = gcells.origin + gcells.size * utilization.shape[::-1]
    image = axes.imshow(
        utilization,
        colormaps["viridis"].with_extremes(over=_VIOLATION_COLOR),
        vmin=0,
        vmax=1 + _UTILIZATION_TOLERANCE,
        origin="lower",
        extent=(x0, x1, y0, y1),
    )
    figure.colorbar(image, shrink=0.8, extend="max")
    axes.set_axis_off()
    set_title(axes, f"track utilization; overflow {routes.overflow:g}")


def netlist_figure(design: Design) -> Figure:
    """Plot the macro connectivity graph of `design`.

    If it has cluster labels and at most 40 macros, they lie on a circle, grouped by cluster.
    Otherwise they are at their positions in the initial placement.
    """
    problem = Problem(design)
    areas = problem.macro_sizes.prod(axis=1)
    macro_count = len(areas)
    if design.provenance.labels and macro_count <= MAX_ANNOTATED_NODES:
        ranks = np.argsort(np.argsort(design.provenance.labels, kind="stable"))
        angles = 2 * np.pi * ranks / macro_count
        points = np.column_stack([np.cos(angles), np.sin(angles)])
    else:
        points = problem.clustered_design.initial_placement
    figure = Figure((5, 5), layout="constrained")
    axes = figure.add_subplot()
    edges = problem.connectivity.edges
    draw_edges(axes, points, edges[0].T, edges[1], zorder=1)
    mean_marker_area = min(_MAX_MARKER_AREA, _MAX_TOTAL_MARKER_AREA / macro_count)
    marker_areas = mean_marker_area * np.sqrt(areas / areas.mean())
    colors = assign_macro_colors(design)
    axes.scatter(points[:, 0], points[:, 1], s=marker_areas, c=colors, zorder=2, edgecolors="white")
    if macro_count <= MAX_ANNOTATED_NODES:
        draw_macro_names(axes, design, points)
    axes.set_axis_off()
    set_title(axes, f"{design.name}: {macro_count} macros, {len(design.net_weight)} nets")
    return figure


def render_design_png(design: Design) -> bytes:
    """Return `netlist_figure(design)` as a PNG file, for display in a notebook."""
    return png_bytes(netlist_figure(design))


def render_placement_png(placement: Placement) -> bytes:
    """Return `placement_figure(placement)` as a PNG file, for display in a notebook."""
    return png_bytes(placement_figure(placement))
