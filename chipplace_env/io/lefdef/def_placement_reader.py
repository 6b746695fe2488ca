"""Reader for the placement in a DEF, as a placement of a design that is already loaded."""

from pathlib import Path

import numpy as np

from ...core.design import Design
from ...core.errors import ChipplaceError
from ..parsing.diagnostics import ParseDiagnostics
from ..placement_records import PlacementRecords
from .def_reader import DefReader
from .def_text import DefText
from .def_writer import get_round_trip_data


def read_placement(design: Design, path: Path) -> PlacementRecords:
    """Return the positions and orientations that the DEF at `path` gives the nodes of `design`."""
    source = get_round_trip_data(design)
    reader = DefReader(DefText(path), source.technology.library)
    reader.parse_statements()
    builder = reader.builder
    if unknown_names := builder.index.keys() - design.index.keys() - design.provenance.ignored:
        raise ChipplaceError(
            f"{path} has the node {min(unknown_names)!r}, which design {design.name} does not"
        )
    file_centres = np.column_stack([builder.x, builder.y])
    file_nodes = np.array([builder.index.get(name, -1) for name in design.names])
    design_nodes = np.flatnonzero(file_nodes >= 0)
    design_nodes = design_nodes[np.isfinite(file_centres[file_nodes[design_nodes], 0])]
    file_nodes = file_nodes[design_nodes]

    diagnostics = ParseDiagnostics()
    is_resized = (builder.get_sizes(file_nodes) != design.size[design_nodes]).any(axis=1)
    if is_resized.any():
        name = design.names[design_nodes[is_resized.argmax()]]
        diagnostics.record_missing(
            f"{path.name} has {is_resized.sum()} components whose size differs from the design's, "
            f"such as {name!r}"
        )
    removed_nodes = np.setdiff1d(design.removable_cells, design_nodes)  # A saved DEF may omit them.
    return PlacementRecords(
        np.append(design_nodes, removed_nodes),
        np.vstack([file_centres[file_nodes], design.centre[removed_nodes]]),
        np.append(np.asarray(builder.orientation)[file_nodes], design.orientation[removed_nodes]),
        diagnostics,
    )
