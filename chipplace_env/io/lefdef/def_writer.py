"""DEF writer. It edits positions, statuses and halos in the input text, and preserves the rest."""

import math
import re
from collections.abc import Iterator

import numpy as np

from ...core.design import Design, Placement
from ...core.errors import ChipplaceError
from ...core.geometry import ORIENTATIONS, compute_oriented_offsets, invert_orientation
from ...core.tap_cells import has_restored_rows
from .def_row_edits import list_row_edits
from .def_text import POINT, DefRoundTripData, Edit, apply_edits, parse_points

_ROUNDING_TOLERANCE = 1e-6  # floating-point error that is not rounded up, in database units


def get_round_trip_data(design: Design) -> DefRoundTripData:
    """Return the source of `design`; raise ChipplaceError if DEF cannot hold its placements."""
    source = design.provenance.source
    if not isinstance(source, DefRoundTripData):
        raise ChipplaceError(f"design {design.name} was not read from a DEF file: use .pl")
    if any(label.startswith("whitespace") for label in design.provenance.protocol):
        raise ChipplaceError(
            f"design {design.name} was loaded with `whitespace`, which moves the IO pins, "
            "but a DEF keeps their positions: use .pl"
        )
    return source


def format_placement(placement: Placement) -> str:
    """Return the DEF text of `placement`, whose design must have been read from a DEF."""
    source = get_round_trip_data(placement.design)
    edits = [
        *_generate_component_edits(placement, source),
        *_generate_halo_edits(placement, source),
        *_generate_io_pin_edits(placement, source),
    ]
    # An inserted clause needs spaces around it.
    edits = [(span, clause if span[0] < span[1] else f" {clause} ") for span, clause in edits]
    cuts = placement.design.floorplan.row_cuts
    if cuts and has_restored_rows(placement):
        edits += list_row_edits(placement, source, cuts)
    return apply_edits(source.text, edits)


def _generate_component_edits(placement: Placement, source: DefRoundTripData) -> Iterator[Edit]:
    """Yield edits to `source.text` for the macros of `placement` and the cells that it moves.

    Attached blockages move with their component. If anything moves, fillers become UNPLACED.
    """
    design = placement.design
    units = source.technology.units
    is_moved = np.abs(placement.centre - design.centre).max(axis=1) > design.floorplan.tolerance
    is_moved |= (placement.orientation != design.orientation) | np.isnan(design.centre[:, 0])
    is_moved &= placement.placed & ~design.fixed
    is_moved[design.loose_ports] = False
    is_placed_macro = np.zeros(len(is_moved), bool)
    is_placed_macro[design.macros] = placement.placed[design.macros]
    corners = (placement.corner * units).tolist()
    for node in np.flatnonzero(is_moved | is_placed_macro).tolist():
        name = design.names[node]
        grid = source.technology.grid if is_moved[node] else 1
        x, y = (math.floor(value / grid + 0.5) * grid for value in corners[node])
        # The next tool in the flow would move a macro that is only PLACED.
        status = "FIXED" if is_placed_macro[node] else "PLACED"
        orientation = ORIENTATIONS[placement.orientation[node]]
        yield source.status_spans[name], f"+ {status} ( {x} {y} ) {orientation}"
        for start, end in source.attached_blockage_spans.get(name, ()):
            if is_moved[node] and np.isfinite(design.centre[node, 0]):
                shapes = _transform_blockage(source.text[start:end], placement, node, units)
                yield (start, end), shapes
    if is_moved.any():
        for name in source.fillers:
            yield source.status_spans[name], "+ UNPLACED"


def _transform_blockage(shapes: str, placement: Placement, node: int, units: float) -> str:
    """Return the DEF text `shapes`, translated and reoriented as `node` is by `placement`.

    `units` is the number of database units per micron.
    """
    design = placement.design

    def transform_shape(shape: re.Match[str]) -> str:
        """Return the transformed point list of `shape`, one rectangle or polygon."""
        points = parse_points(shape[0]) - design.centre[node] * units
        for orientation in (
            invert_orientation(design.orientation[node]),
            placement.orientation[node],
        ):
            points = compute_oriented_offsets(points, np.full(len(points), orientation))
        points = np.round(points + placement.centre[node] * units).astype(int)
        if len(points) == 2:
            points = np.sort(points, axis=0)
        return " ".join(f"( {x} {y} )" for x, y in points.tolist())

    return re.sub(rf"{POINT.pattern}(?:\s*{POINT.pattern})+", transform_shape, shapes)


def _generate_halo_edits(placement: Placement, source: DefRoundTripData) -> Iterator[Edit]:
    """Yield edits to `source.text` for the halos that `placement.design.halo` widens."""
    design = placement.design
    macro_rules = design.floorplan.macro_rules
    names = [name for name in source.halo_spans if min(macro_rules[name].halo) < design.halo]
    nodes = np.array([design.index[name] for name in names], int)
    halos = design.rules.get_declared_halos(nodes) * source.technology.units
    halos = np.ceil(halos - _ROUNDING_TOLERANCE).astype(int)
    for name, sides in zip(names, halos.tolist(), strict=True):
        keywords = "+ HALO SOFT" if source.has_soft_halo(name) else "+ HALO"
        yield source.halo_spans[name], " ".join([keywords, *map(str, sides)])


def _generate_io_pin_edits(placement: Placement, source: DefRoundTripData) -> Iterator[Edit]:
    """Yield edits for the IO pins that are unplaced in `source` and placed in `placement`.

    A pin with no shape gets a rectangle that extends inward from the nearest die edge.
    """
    design = placement.design
    technology = source.technology
    die_boundary = design.floorplan.rim
    assert die_boundary is not None
    edge_starts = die_boundary.outline
    edge_ends = np.roll(edge_starts, -1, axis=0)
    edge_minima = np.minimum(edge_starts, edge_ends)
    edge_maxima = np.maximum(edge_starts, edge_ends)
    for node in design.loose_ports[placement.placed[design.loose_ports]].tolist():
        name = design.names[node]
        centre = placement.centre[node]
        projections = np.clip(centre, edge_minima, edge_maxima)
        edge = np.abs(projections - centre).sum(axis=1).argmin()
        axis = int(edge_maxima[edge, 1] > edge_minima[edge, 1])
        origin = centre * technology.units - source.unplaced_pin_offsets.get(name, 0)
        shape_clause = ""
        layer = None if name in source.unplaced_pin_offsets else technology.select_io_layer(axis)
        if layer:
            offset = (centre - projections[edge]) * technology.units
            half_size = np.maximum(np.abs(offset), technology.compute_io_pin_width(axis) / 2)
            x0, y0, x1, y1 = np.round([*(offset - half_size), *(offset + half_size)]).astype(int)
            origin = origin - offset
            shape_clause = f"+ LAYER {layer} ( {x0} {y0} ) ( {x1} {y1} ) "
        x, y = np.round(origin).astype(int)
        yield source.status_spans[name], f"{shape_clause}+ PLACED ( {x} {y} ) N"
