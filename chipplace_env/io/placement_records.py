"""Conversion of a placement file's records to a Placement, with checks for omitted nodes."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.design import Design, Placement
from ..core.errors import ChipplaceError
from ..core.geometry import Array
from ..core.io_pin_placement import ensure_io_pins_placed
from .parsing.diagnostics import ParseDiagnostics


class PlacementRecords(NamedTuple):
    """The positions that a placement file lists.

    Attributes:
        nodes: (records,) the index of each listed node in the design.
        centre: (records, 2) float64 centers, in the design's units.
        orientation: (records,) orientation codes.
        diagnostics: the reader's notes.
    """

    nodes: Array
    centre: Array
    orientation: Array
    diagnostics: ParseDiagnostics


def build_placement(
    design: Design, records: PlacementRecords, path: Path, partial: bool
) -> Placement:
    """Return the placement of `design` with the positions in `records`, read from `path`.

    Omitted fixed nodes keep their positions in `design`. So do the movable cells and clusters, if
    all of them are omitted. Unplaced IO pins are placed on the die boundary. Any other omitted node
    is left unplaced if `partial`, and otherwise causes a ChipplaceError.
    """
    diagnostics = records.diagnostics
    placement = design.placement()
    placement.centre[records.nodes] = records.centre
    placement.orientation[records.nodes] = records.orientation

    is_omitted = np.ones(len(design.names), bool)
    is_omitted[records.nodes] = False
    is_movable_cell = design.soft & ~design.pinned
    omits_all_cells = is_omitted[is_movable_cell].all()
    uses_design_cells = bool(
        is_movable_cell.any() and omits_all_cells and placement.placed[is_movable_cell].all()
    )
    if uses_design_cells:
        diagnostics.record_missing(
            f"{path.name} places no cell or cluster: the design's positions are used"
        )

    is_missing = is_omitted & ~design.pinned
    is_missing[design.loose_ports] = False
    if omits_all_cells:
        is_missing &= ~is_movable_cell
    if is_missing.any() and not partial:
        missing_macro_count = np.count_nonzero(is_missing[design.macros])
        missing_cell_count = is_missing.sum() - missing_macro_count
        raise ChipplaceError(
            f"{path} lacks {missing_macro_count} of the {len(design.macros)} movable macros of "
            f"{design.name} and {missing_cell_count} of its {is_movable_cell.sum()} cells and "
            f"clusters, starting with {design.names[is_missing.argmax()]!r}; "
            "the file may be truncated or belong to another design"
        )
    placement.centre[is_missing] = np.nan
    placement = ensure_io_pins_placed(placement)

    if unplaced_count := np.count_nonzero(~placement.placed):
        diagnostics.record_missing(f"{path.name} has no position for {unplaced_count} nodes")
    if omitted_fixed_count := np.count_nonzero(is_omitted & design.pinned):
        diagnostics.record_missing(
            f"{path.name} omits {omitted_fixed_count} fixed nodes: the design's positions are used"
        )
    return replace(placement, missing=tuple(diagnostics.missing), own_cells=not uses_design_cells)
