"""Readers of a Bookshelf design's `.nets` and `.wts` files."""

from functools import partial
from pathlib import Path

import numpy as np

from ...core.geometry import Array
from ...core.netlist import PinDirection
from ..design_builder import DesignBuilder
from ..parsing.block_reader import NameIndex, TokenTable, open_tables
from ..parsing.line_reader import (
    MAX_QUOTED_TOKEN_LENGTH,
    RecordError,
    parse_count,
    parse_non_negative,
    parse_number,
)
from .pl import skip_format_line, skip_header

_DIRECTIONS = {"O": PinDirection.OUTPUT, "I": PinDirection.INPUT}
_NET_KEYWORD = "netdegree"
_MAX_DEGREE_TOKENS = 3  # `NetDegree : 4` is one to three tokens, depending on its spacing.


def read_nets(path: Path, builder: DesignBuilder, name_index: NameIndex, nodes_path: Path) -> None:
    """Add the nets in the `.nets` file `path` to `builder`.

    `name_index` looks up the nodes, and `nodes_path` is their file, for error messages.
    """
    declared_counts: dict[str, int] = {}
    pending_pin_count = 0
    skip_nets_header = partial(skip_header, declared_counts=declared_counts)
    with open_tables(path, skip_nets_header, is_complete=lambda tokens: False) as tables:
        for table in tables:
            row_nodes = name_index.find_indices(table)
            pending_pin_count = _add_nets(builder, table, row_nodes, pending_pin_count, nodes_path)
        if pending_pin_count:
            raise RecordError(f"the file ends before {pending_pin_count} pins of its last net")
        if not builder.net_names and declared_counts.get("nets") != 0:
            raise RecordError("the file has no nets, but does not declare NumNets : 0")
    actual_counts = {"nets": len(builder.net_start), "pins": len(builder.pin_node)}
    builder.diagnostics.compare_counts(path, declared_counts, actual_counts)


def _add_nets(
    builder: DesignBuilder,
    table: TokenTable,
    row_nodes: Array,
    pending_pin_count: int,
    nodes_path: Path,
) -> int:
    """Add the nets and pins in one block of a `.nets` file.

    Args:
        builder: receives the nets and pins.
        table: the block.
        row_nodes: (data rows,) the node index of each pin row; -1 for a `NetDegree` row.
        pending_pin_count: the number of pins that the previous block's last net has yet to list.
        nodes_path: the file of the nodes, for error messages.

    Returns:
        The `pending_pin_count` for the next block.
    """

    def parse_net_header(tokens: list[str]) -> tuple[int, int]:
        """Return the degree in a `NetDegree` row's `tokens`, and the position of the net name."""
        if tokens[0][: len(_NET_KEYWORD)].lower() != _NET_KEYWORD:
            builder.get_node_index(tokens[0], nodes_path)  # Raises: it is a pin of an unknown node.
        name_position = next(
            (end for end in (1, 2) if len(_split_fields(tokens[:end])) > 1), _MAX_DEGREE_TOKENS
        )
        return parse_count(_split_fields(tokens[:name_position])[1]), name_position

    header_indices = np.flatnonzero(row_nodes < 0)
    header_rows = table.rows[header_indices]
    header_values = table.parse_rows(
        header_rows, parse_net_header, column_count=2, start_token=0, end_token=_MAX_DEGREE_TOKENS
    )
    degrees, name_positions = header_values.astype(int).T
    pending_pin_count = _check_pin_counts(table, header_indices, degrees, pending_pin_count)

    pin_nodes = row_nodes[row_nodes >= 0]
    pin_values = table.parse_rows(table.rows[row_nodes >= 0], _parse_pin, column_count=5)
    directions = pin_values[:, 0]
    offsets = pin_values[:, 1:3]
    is_percentage = pin_values[:, 3:] > 0
    if is_percentage.any():
        offsets = np.where(is_percentage, offsets * builder.get_sizes(pin_nodes) / 100, offsets)

    names = _read_net_names(table, header_rows, name_positions, len(builder.net_names))
    net_start = header_indices - np.arange(len(header_indices))
    builder.add_nets(names, net_start, pin_nodes, offsets, directions)
    return pending_pin_count


def _check_pin_counts(
    table: TokenTable, header_indices: Array, degrees: Array, pending_pin_count: int
) -> int:
    """Raise RecordError at the first net in `table` whose pin count differs from its degree.

    Args:
        table: a block of a `.nets` file. Its last net may continue in the next block.
        header_indices: (nets,) the index in `table.rows` of each `NetDegree` row.
        degrees: (nets,) the declared degrees.
        pending_pin_count: the number of pins that the previous block's last net has yet to list.

    Returns:
        The `pending_pin_count` for the next block.
    """
    # Entry 0 of these arrays is the previous block's last net.
    listed_counts = np.diff(header_indices, prepend=-1, append=len(table.rows)) - 1
    missing_counts = np.append(pending_pin_count, degrees) - listed_counts
    mismatched_nets = np.flatnonzero(missing_counts)
    if len(mismatched_nets):
        net = mismatched_nets[0]
        has_next_net = net < len(header_indices)
        net_end = header_indices[net] if has_next_net else len(table.rows)
        if missing_counts[net] < 0:
            token = table.read_row(table.rows[net_end + missing_counts[net]])[0]
            raise RecordError(f"expected NetDegree, found {token[:MAX_QUOTED_TOKEN_LENGTH]!r}")
        if has_next_net:
            table.seek_row(table.rows[net_end])
            raise RecordError(f"the net before this line lacks {missing_counts[net]} of its pins")
    return int(missing_counts[-1])


def _read_net_names(
    table: TokenTable, header_rows: Array, name_positions: Array, first_net_index: int
) -> list[str]:
    """Return the net name at `name_positions` in each of the `header_rows` of `table`.

    An unnamed net is called "n<index>", counting from `first_net_index`.
    """
    name_tokens = table.row_start[header_rows] + name_positions
    has_name = name_tokens < table.row_end[header_rows]
    names = table.decode_tokens(name_tokens[has_name])
    if has_name.all():
        return names
    explicit_names = iter(names)
    return [
        next(explicit_names) if is_named else f"n{net_index}"
        for net_index, is_named in enumerate(has_name.tolist(), first_net_index)
    ]


def _split_fields(tokens: list[str]) -> list[str]:
    """Split `tokens` again, treating the first colon as whitespace."""
    return " ".join(tokens).replace(":", " ", 1).split()


def _parse_pin(tokens: list[str]) -> tuple[float, ...]:
    """Return (direction, dx, dy, is_dx_percentage, is_dy_percentage) from a pin row's `tokens`.

    An offset with the prefix `%` is a percentage of the node's size. Offsets default to 0.
    """
    direction, colon, offset_text = " ".join(tokens[1:]).partition(":")
    offsets = offset_text.split()[:2] if colon or len(direction) > 1 else ["0", "0"]
    if len(offsets) < 2:
        raise RecordError(f"expected a direction, a colon and two offsets after {tokens[0]!r}")
    return (
        _DIRECTIONS.get(direction.strip().upper(), PinDirection.INOUT),
        *(parse_number(offset.removeprefix("%")) for offset in offsets),
        *(offset[0] == "%" for offset in offsets),
    )


def read_weights(path: Path, builder: DesignBuilder) -> None:
    """Apply the `.wts` file `path` to the nets of `builder`, unless it lists only node names."""
    weights: dict[str, float] = {}

    def is_complete(tokens: list[str]) -> bool:
        return not weights or tokens[0] in builder.index

    with open_tables(path, skip_format_line, is_complete) as tables:
        for table in tables:
            values = table.parse_rows(
                table.rows, lambda tokens: (parse_non_negative(tokens[1]),), column_count=1
            )
            weights.update(zip(table.decode_names(), values[:, 0].tolist(), strict=True))
    if weights and weights.keys() <= builder.index.keys():
        builder.diagnostics.record_note(
            f"{path.name} is ignored: it has node weights, not net weights"
        )
        return
    if weights:
        np.asarray(builder.net_weight)[:] = [weights.get(name, 1.0) for name in builder.net_names]
        non_node_names = {name for name in weights if name not in builder.index}
        if unknown_names := non_node_names - set(builder.net_names):
            builder.diagnostics.record_missing(
                f"{path.name} has {len(unknown_names)} names that match no node or net, "
                f"such as {min(unknown_names)!r}"
            )
    weighted_count = sum(map(weights.__contains__, builder.net_names))
    if unweighted_count := len(builder.net_names) - weighted_count:
        builder.diagnostics.record_missing(
            f"{path.name} has no weight for {unweighted_count} nets: the default 1 is used"
        )
