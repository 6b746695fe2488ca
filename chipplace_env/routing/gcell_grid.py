"""The grid of global routing cells (GCells), and the capacity of the edges between them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ..core import limits
from ..core.design import Placement
from ..core.geometry import Array, compute_bounding_box, make_centred_boxes, transform_boxes
from ..core.library_data import LibraryData
from ..core.netlist import Kind
from ..placers.density_gradient import BinGrid, compute_coverage

_TRACKS_PER_GCELL = 15  # along one side, at the median pitch of `_PITCH_LAYERS`
_PITCH_LAYERS = slice(1, 4)
_UNKNOWN_DIRECTION_FRACTION = 0.5  # of a layer's tracks in each direction, if it has no preference
_TRACK_TOLERANCE = 1e-6  # absorbs floating-point error when a capacity is rounded down


class GCellGrid(NamedTuple):
    """A uniform grid of GCells. Lengths are in the design's units.

    Attributes:
        origin: (2,), the lower-left corner of the grid.
        size: (2,), the width and height of one GCell.
        capacity: (2, rows, columns), the tracks from each GCell to its right and upper neighbor.
        uses_net_weights: whether a net's demand in tracks is its weight, rather than 1.
    """

    origin: Array
    size: Array
    capacity: Array
    uses_net_weights: bool


def build_gcell_grid(placement: Placement) -> GCellGrid:
    """Return the grid for `placement`, with the capacity that its macros leave.

    It is built from the technology's layers or, if there are none, from the proxy cost's settings.
    """
    design = placement.design
    library_data = design.library_data
    die_boundary = design.floorplan.rim
    if library_data and len(library_data.technology.layers) > 1 and die_boundary:
        return _build_from_layers(
            placement, library_data, compute_bounding_box(die_boundary.outline)
        )
    return _build_from_proxy_settings(placement)


def _build_from_proxy_settings(placement: Placement) -> GCellGrid:
    """Return the grid that `placement.design.routing` describes."""
    design = placement.design
    routing = design.routing
    size = design.extent / (routing.cols, routing.rows)
    bins = _make_bin_grid(design.origin, size, routing.cols, routing.rows)
    is_macro = design.kind == Kind.MACRO
    macro_boxes = make_centred_boxes(placement.centre[is_macro], placement.size[is_macro])
    macro_coverage = np.minimum(compute_coverage(bins, macro_boxes), 1)
    track_counts = [
        (routing.routes[axis] - routing.macro_routes[axis] * macro_coverage) * size[1 - axis]
        for axis in range(2)
    ]
    capacity = _compute_edge_capacity(np.maximum(track_counts, 0))
    return GCellGrid(design.origin, size, capacity, uses_net_weights=True)


def _build_from_layers(placement: Placement, library_data: LibraryData, die: Array) -> GCellGrid:
    """Return the grid over the box `die` for `placement`, from the layers of `library_data`.

    The lowest layer is reserved for the cells' pins and supply rails.
    """
    technology = library_data.technology
    layers = technology.layers
    if not technology.library.layers:  # A DEF lists its tracks in any order.
        layers = sorted(
            layers, key=lambda name: (technology.compute_preferred_pitch(name), len(name), name)
        )
    pitch = float(
        np.median([technology.compute_preferred_pitch(name) for name in layers[_PITCH_LAYERS]])
    )
    extent = die[2:] - die[:2]
    min_side = extent.max() / limits.LIMITS[limits.GRID_SIDE]
    size = np.full(2, max(_TRACKS_PER_GCELL * pitch, min_side))
    column_count, row_count = np.maximum(extent // size, 1).astype(int).tolist()
    bins = _make_bin_grid(die[:2], size, column_count, row_count)

    obstructions = _collect_obstructions(placement, library_data)
    track_counts = np.zeros((2, row_count, column_count))
    for layer in layers[1:]:
        boxes = np.vstack([np.zeros((0, 4)), *obstructions[layer]])
        free_fraction = 1 - np.minimum(compute_coverage(bins, boxes), 1)
        spacing_axis = technology.get_track_axis(layer)  # The wires run along the other axis.
        axes = range(2) if spacing_axis is None else (spacing_axis,)
        direction_fraction = _UNKNOWN_DIRECTION_FRACTION if spacing_axis is None else 1
        for axis in axes:
            track_count = size[axis] / (technology.compute_pitch(layer, axis) or np.inf)
            track_counts[1 - axis] += free_fraction * track_count * direction_fraction
    capacity = np.floor(_compute_edge_capacity(track_counts) + _TRACK_TOLERANCE)
    return GCellGrid(die[:2], size, capacity, uses_net_weights=False)


def _make_bin_grid(origin: Array, size: Array, column_count: int, row_count: int) -> BinGrid:
    """Return `column_count` x `row_count` bins of `size` from `origin`, for `compute_coverage`."""
    return BinGrid(
        tuple(origin.tolist()),
        tuple(size.tolist()),
        (column_count, row_count),
        np.zeros((row_count, column_count), np.float32),
    )


def _compute_edge_capacity(track_counts: Array) -> Array:
    """Return for each edge the mean of its two GCells' `track_counts`, (2, rows, columns)."""
    capacity = np.zeros(track_counts.shape)
    capacity[0, :, :-1] = (track_counts[0, :, :-1] + track_counts[0, :, 1:]) / 2
    capacity[1, :-1] = (track_counts[1, :-1] + track_counts[1, 1:]) / 2
    return capacity


def _collect_obstructions(
    placement: Placement, library_data: LibraryData
) -> dict[str, list[Array]]:
    """Return, by layer, the blockages of `library_data` and the macros' OBS in `placement`."""
    design = placement.design
    boxes_by_layer = defaultdict(list)
    for layer, box in library_data.routing_blockages:
        boxes_by_layer[layer].append(np.array([box]))
    for node in np.flatnonzero(design.kind == Kind.MACRO).tolist():
        if shapes := library_data.masters[design.names[node]].obstructions:
            boxes = transform_boxes(
                [shape.box for shape in shapes],
                design.size[node],
                placement.centre[node],
                placement.orientation[node],
            )
            for layer in {shape.layer for shape in shapes}:
                boxes_by_layer[layer].append(boxes[[shape.layer == layer for shape in shapes]])
    return boxes_by_layer
