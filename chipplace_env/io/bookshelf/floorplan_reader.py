"""A Bookshelf design's floorplan: its rows, its canvas, and the shapes of its fixed macros."""

import math
from pathlib import Path

import numpy as np

from ...core.design import Design
from ...core.geometry import (
    ORIENTATION_CODES,
    Array,
    Box,
    make_centred_boxes,
    make_read_only_array,
    subtract_boxes,
)
from ...core.netlist import Kind
from ..design_builder import DesignBuilder
from ..parsing.diagnostics import ParseDiagnostics
from ..parsing.line_reader import (
    MAX_QUOTED_TOKEN_LENGTH,
    RecordError,
    open_records,
    parse_count,
    parse_non_negative,
    parse_number,
)
from .pl import skip_header

_MAX_MACRO_UTILIZATION = 0.65  # the fraction of an inferred canvas that hard macros may fill
_MIN_CANVAS_EXTENT = 1e-9  # design units; pads that span less than this define no width or height
_MAX_PAD_SIZE = 1  # design units; in a design without rows, a larger terminal is a fixed macro
_FLIP_COUNT = 4  # An orientation code modulo this keeps its mirroring and drops its transposition.


def read_rows(path: Path, diagnostics: ParseDiagnostics) -> Array:
    """Read the subrows of the `.scl` file `path`, recording a wrong row count in `diagnostics`.

    Returns:
        (subrows, 7) float64: the six columns of `Floorplan.rows` (x0, y0, x1, y1, site width,
        orientation), then whether cells in the subrow may be mirrored.
    """
    declared_counts: dict[str, int] = {}
    subrows = []
    row_count = 0
    attributes: dict[str, float] | None = None  # of the current CoreRow; None between rows
    with open_records(path) as records:
        for tokens in skip_header(records, declared_counts):
            key, *values = " ".join(tokens).lower().replace(":", " ").split() or [":"]
            if key == "corerow" and attributes is None:
                attributes = {}
                row_count += 1
            elif attributes is None or key == "corerow":
                raise RecordError(
                    f"unexpected {tokens[0][:MAX_QUOTED_TOKEN_LENGTH]!r}: "
                    "each row must start with CoreRow and finish with End"
                )
            elif key in ("coordinate", "height", "sitewidth", "sitespacing"):
                attributes[key] = parse_number(values[0])
            elif key == "siteorient":  # Some files give a meaningless number, which counts as N.
                attributes[key] = ORIENTATION_CODES.get(values[0].upper(), 0) % _FLIP_COUNT
            elif key == "sitesymmetry":
                attributes[key] = not {"y", "1"}.isdisjoint(values)
            elif key == "subroworigin":
                subrows.append(_parse_subrow(values, attributes))
            elif key == "end":
                attributes = None
        if attributes is not None or not subrows:
            raise RecordError("the file ends inside a row, or has no rows")
    diagnostics.compare_counts(path, declared_counts, {"rows": row_count})
    return np.array(subrows)


def _parse_subrow(values: list[str], attributes: dict[str, float]) -> tuple[float, ...]:
    """Return one row of the result of `read_rows`.

    `values` are the fields after `SubrowOrigin`, and `attributes` are those of the CoreRow so far.
    """
    if "coordinate" not in attributes or attributes.get("height", 0) <= 0:
        raise RecordError("SubrowOrigin must follow the row's Coordinate and a positive Height")
    x0 = parse_number(values[0])
    y0 = attributes["coordinate"]
    site_width = attributes.get("sitespacing", attributes.get("sitewidth", 1.0))
    if site_width <= 0:
        raise RecordError(f"the row's site spacing must be positive, found {site_width:g}")
    x1 = x0 + parse_count(values[2]) * site_width
    y1 = y0 + attributes["height"]
    orientation = attributes.get("siteorient", 0)
    allows_mirroring = attributes.get("sitesymmetry", True)
    return x0, y0, x1, y1, site_width, orientation, allows_mirroring


def mark_macro_terminals(
    builder: DesignBuilder, terminals: Array, canvas: Array | None, row_height: float
) -> Array:
    """Return a bool mask of the `terminals` (node indices in `builder`) that are fixed macros.

    The others are pads: smaller than `row_height` on both sides, or outside `canvas`, which is the
    rows' bounding box. If `canvas` is None, pads are at most `_MAX_PAD_SIZE` on both sides.
    """
    sizes = builder.get_sizes(terminals)
    if canvas is None:
        return sizes.max(axis=1) > _MAX_PAD_SIZE
    centres = np.column_stack([builder.x, builder.y])[terminals]
    overlaps_canvas = (centres + sizes / 2 > canvas[:2]) & (centres - sizes / 2 < canvas[2:])
    return overlaps_canvas.all(axis=1) & (sizes.max(axis=1) >= row_height)


def infer_canvas(builder: DesignBuilder) -> Array:
    """Return a canvas (x0, y0, x1, y1) for the nodes in `builder`, whose design has no `.scl`.

    It spans from the origin to the farthest pad. It is then scaled up until each macro fits and
    the macros fill at most `_MAX_MACRO_UTILIZATION` of it.
    """
    is_macro = np.array(builder.kind) == Kind.MACRO
    macro_sizes = np.column_stack([builder.width, builder.height])[is_macro]
    pad_centres = np.column_stack([builder.x, builder.y])[np.array(builder.fixed, bool)]
    extent = np.nan_to_num(pad_centres).max(axis=0, initial=0.0)
    note = "no .scl file: the canvas extends from the origin to the farthest pad"
    if extent.min() < _MIN_CANVAS_EXTENT:
        extent = np.full(2, max(extent.max(), _MIN_CANVAS_EXTENT))
        note = "no .scl file, and the pads' bounding box has no area: the canvas is square"
    builder.diagnostics.record_note(note)

    macro_area = macro_sizes.prod(axis=1).sum()
    scale_for_area = math.sqrt(macro_area / _MAX_MACRO_UTILIZATION / extent.prod())
    scale = max(scale_for_area, (macro_sizes / extent).max(initial=0.0))
    if scale > 1:
        builder.diagnostics.record_note(
            "the canvas was enlarged so that every macro fits and macro utilization is at most "
            f"{_MAX_MACRO_UTILIZATION:.0%}"
        )
    return np.hstack([0.0, 0.0, extent * max(scale, 1.0)])


def add_row_gap_blockages(design: Design, row_boxes: Array, terminals: Array) -> Design:
    """Return `design` with a blockage on each part of the canvas outside `row_boxes`, (n, 4).

    Rows are often cut around fixed macros, so the area under an obstacle is not a gap. Nor is the
    area under any of `terminals` (node indices) that `terminals="free"` made a movable macro.
    """
    canvas = np.array(design.canvas)
    if not len(subtract_boxes(canvas, row_boxes)):
        return design
    freed_macros = np.intersect1d(terminals, design.macros).astype(int)
    freed_boxes = make_centred_boxes(
        design.centre[freed_macros], design.placement().size[freed_macros]
    )
    gaps = subtract_boxes(
        canvas, np.vstack([row_boxes, design.obstacles, np.nan_to_num(freed_boxes)])
    )
    blockages = np.insert(gaps, 4, 1.0, axis=1)  # The fifth column is the blockage rate.
    notes = (*design.provenance.notes, f"{len(gaps)} gaps between rows are treated as blockages")
    return design.with_floorplan(blockages=blockages).with_provenance(notes=notes)


def read_shapes(path: Path, builder: DesignBuilder) -> dict[str, Array]:
    """Read the `.shapes` file `path`, which describes the rectilinear nodes of `builder`.

    Returns:
        By node name, (boxes, 4) float64 x0, y0, x1, y1 in canvas coordinates.
    """
    declared_counts: dict[str, int] = {}
    shapes: dict[str, list[Box]] = {}
    name = ""
    pending_box_count = 0
    with open_records(path, is_complete=lambda tokens: not shapes) as records:
        for tokens in skip_header(records, declared_counts):
            if pending_box_count:
                x, y = parse_number(tokens[1]), parse_number(tokens[2])
                shapes[name].append(
                    (x, y, x + parse_non_negative(tokens[3]), y + parse_non_negative(tokens[4]))
                )
                pending_box_count -= 1
            else:
                name_text, _, count_text = " ".join(tokens).rpartition(":")
                name = name_text.strip()
                pending_box_count = parse_count(count_text)
                builder.get_node_index(name)  # Raises if the node is unknown.
                shapes[name] = []
        if pending_box_count:
            raise RecordError(f"the file ends before {pending_box_count} boxes of its last node")
    if not shapes and not declared_counts:
        builder.diagnostics.record_missing(
            f"{path.name} has no NumNonRectangularNodes and no shapes"
        )
    builder.diagnostics.compare_counts(path, declared_counts, {"nonrectangularnodes": len(shapes)})
    return {
        name: make_read_only_array(boxes, np.float64) for name, boxes in shapes.items() if boxes
    }
