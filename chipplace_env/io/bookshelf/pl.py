"""Bookshelf `.pl` placements, and the header syntax that all Bookshelf files share.

A `.pl` record has a node's name, lower-left corner, orientation and optional fixed flag.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ...core.design import Design, Placement, RoundTripData
from ...core.errors import ChipplaceError, FormatError
from ...core.geometry import ORIENTATIONS, Array, compute_oriented_sizes
from ..parsing.block_reader import TokenTable, find_name_indices, mark_duplicates, open_tables
from ..parsing.diagnostics import ParseDiagnostics
from ..parsing.line_reader import (
    MAX_QUOTED_NAME_LENGTH,
    RecordError,
    blank_comments,
    parse_count,
    parse_number,
    parse_orientation,
)
from ..placement_records import PlacementRecords

# A node's move type. FIXED_NI ("not in image") is a fixed node that other nodes may overlap.
MOVABLE = 0
FIXED = 1
FIXED_NI = 2

_MOVE_TYPES = {"": MOVABLE, "FIXED": FIXED, "FIXED_NI": FIXED_NI}
_COUNT_DECLARATION = re.compile(r"num([a-z]+) ?: ?(\S*)", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class BookshelfRoundTripData(RoundTripData):
    """The `Provenance.source` of a Bookshelf design.

    Attributes:
        non_blocking_names: the nodes that the files flag as `terminal_NI` or `/FIXED_NI`.
    """

    non_blocking_names: frozenset[str]


def skip_format_line(records: Iterator[list[str]]) -> Iterator[list[str]]:
    """Yield `records` without the optional first line that names the format, as `UCLA pl 1.0`."""
    for tokens in records:
        is_ucla_line = tokens[0].upper() in ("UCLA", "UCSC") and tokens[1:2] and tokens[1].isalpha()
        is_shapes_line = tokens[0].lower() == "shapes" and len(tokens) == 2
        if not (is_ucla_line or is_shapes_line):
            yield tokens
        break
    yield from records


def skip_header(
    records: Iterator[list[str]], declared_counts: dict[str, int]
) -> Iterator[list[str]]:
    """Yield `records` without the format line and the leading `Num<Type> : <count>` lines.

    Each count is stored in `declared_counts` under its lowercase type, such as "nodes".
    """
    records = skip_format_line(records)
    for tokens in records:
        declaration = _COUNT_DECLARATION.fullmatch(" ".join(tokens))
        if not declaration:
            yield tokens
            break
        declared_counts[declaration[1].lower()] = parse_count(declaration[2])
    yield from records


def _parse_position(tokens: list[str]) -> tuple[float, float, int, int]:
    """Return the x, y, orientation code and move type in the `tokens` of a `.pl` record."""
    fields = " ".join(tokens[1:]).upper().replace(":", " ").replace("/", " ").split()
    if len(fields) < 2:
        raise RecordError(f"{tokens[0][:MAX_QUOTED_NAME_LENGTH]!r} has no x and y")
    optional_fields = [*fields[2:], ""]
    fixed_flag = next((field for field in optional_fields if field in ("FIXED", "FIXED_NI")), "")
    if len(fields) == 2 and ":" in tokens[-1]:
        raise RecordError("the record is truncated")
    orientation_name = "N" if optional_fields[0] in ("", fixed_flag) else optional_fields[0]
    x, y = parse_number(fields[0]), parse_number(fields[1])
    return x, y, parse_orientation(orientation_name), _MOVE_TYPES[fixed_flag]


def read_positions(
    path: Path,
    find_nodes: Callable[[TokenTable], Array],
    sizes: Array,
    on_unknown_node: Callable[[str], object],
    is_complete: Callable[[list[str]], bool],
) -> tuple[Array, Array, Array, Array]:
    """Read the records of a `.pl` file.

    Args:
        path: the `.pl` file.
        find_nodes: returns the node index of each data row of a table, or -1 for an unknown name.
        sizes: (nodes, 2) the widths and heights of all nodes, in orientation N.
        on_unknown_node: called with each unknown name. Unless it raises, the record is skipped.
        is_complete: as in `open_records`.

    Returns:
        The node indices (n,), centers (n, 2), int8 orientation codes (n,) and move types (n,).
    """
    blocks = [np.zeros((0, 5))]  # columns: node, x, y, orientation, move type
    is_placed = np.zeros(len(sizes), bool)
    with open_tables(path, skip_format_line, is_complete) as tables:
        for table in tables:
            nodes = find_nodes(table)
            for row in table.rows[nodes < 0].tolist():
                on_unknown_node(table.read_row(row)[0])
            rows = table.rows[nodes >= 0]
            nodes = nodes[nodes >= 0]
            positions = table.parse_rows(rows, _parse_position, column_count=4)
            blocks.append(np.column_stack([nodes, positions]))
            is_duplicate = is_placed[nodes] | mark_duplicates(nodes)
            if is_duplicate.any():
                name = table.read_row(rows[is_duplicate.argmax()])[0]
                raise RecordError(f"{name!r} is placed twice")
            is_placed[nodes] = True
    values = np.vstack(blocks)
    nodes = values[:, 0].astype(int)
    orientations = values[:, 3].astype(np.int8)
    centres = values[:, 1:3] + compute_oriented_sizes(sizes[nodes], orientations) / 2
    return nodes, centres, orientations, values[:, 4]


def read_placement(design: Design, path: Path) -> PlacementRecords:
    """Read the `.pl` file `path`, skipping the nodes that load options removed from `design`."""

    def check_node_is_ignored(name: str) -> None:
        if name not in design.provenance.ignored:
            raise RecordError(f"unknown node {name[:MAX_QUOTED_NAME_LENGTH]!r}")

    nodes, centres, orientations, _ = read_positions(
        path,
        find_nodes=partial(find_name_indices, design.index),
        sizes=design.size,
        on_unknown_node=check_node_is_ignored,
        is_complete=lambda tokens: tokens[-1][-1].isalpha(),
    )
    if not len(nodes):
        raise FormatError.from_location(path, 1, "the file places no node")
    return PlacementRecords(nodes, centres, orientations, ParseDiagnostics())


def check_design(design: Design) -> None:
    """Raise ChipplaceError if a node name of `design` would not be read back as one token."""
    for name in design.names:
        if name.split() != [name] or blank_comments(name) != name:
            raise ChipplaceError(f"a .pl file cannot represent the node name {name!r}")


def format_placement(placement: Placement) -> str:
    """Return the text of a `.pl` file with the placed nodes of `placement`."""
    design = placement.design
    fixed_flags = np.where(design.fixed, " /FIXED", "").tolist()
    source = design.provenance.source
    if isinstance(source, BookshelfRoundTripData):
        for name in source.non_blocking_names & design.index.keys():
            fixed_flags[design.index[name]] = " /FIXED_NI"
    corners = placement.corner.tolist()
    orientations = placement.orientation.tolist()
    lines = [
        f"{design.names[node]}"
        f"\t{_format_coordinate(corners[node][0])}\t{_format_coordinate(corners[node][1])}"
        f"\t: {ORIENTATIONS[orientations[node]]}{fixed_flags[node]}\n"
        for node in np.flatnonzero(placement.placed).tolist()
    ]
    return "UCLA pl 1.0\n\n" + "".join(lines)


def _format_coordinate(value: float) -> str:
    """Return the shortest text that parses back to exactly `value`, without a trailing ".0"."""
    return repr(value).removesuffix(".0")
