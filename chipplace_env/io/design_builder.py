"""Incremental construction of a Design from the nodes and nets that a reader parses."""

import math
from array import array
from pathlib import Path
from typing import Any

import numpy as np

from ..core import limits
from ..core.design import Design, Provenance
from ..core.errors import ChipplaceError
from ..core.floorplan import Floorplan, Routing
from ..core.geometry import SWAP_XY, Array
from ..core.netlist import Kind, Netlist, PinDirection
from .parsing.diagnostics import ParseDiagnostics
from .parsing.line_reader import MAX_QUOTED_NAME_LENGTH, RecordError


def _extend_buffer(buffer: "array[Any]", values: Array) -> None:
    """Append `values`, converted to the element type of `buffer`."""
    buffer.frombytes(np.ascontiguousarray(values, buffer.typecode).view(np.uint8).data)


def _stack_columns(x: "array[float]", y: "array[float]") -> Array:
    """Return `x` and `y` as the columns of a read-only (n, 2) float64 array."""
    pairs = np.column_stack([x, y])
    pairs.flags.writeable = False  # Netlist would copy a writable array.
    return pairs


class DesignBuilder:
    """Accumulates nodes and nets in compact typed buffers, which readers may modify in place.

    Lengths are in the design's units. The per-node, per-net and per-pin buffers hold the Netlist
    fields of the same names, with each pair of coordinates in two buffers.

    Attributes:
        name: the design's name.
        diagnostics: the reader's notes, which `build` copies into the Provenance.
        index: each node's index, by name.
        x: each node's center x, or NaN if it is unplaced; likewise `y`.
        net_start: the index of each net's first pin. `build` appends the pin count.
        pin_dx: each pin's x offset from its node's center, in orientation N; likewise `pin_dy`.
    """

    def __init__(self, name: str) -> None:
        """Start an empty design called `name`."""
        self.name = name
        self.diagnostics = ParseDiagnostics()

        self.index: dict[str, int] = {}
        self.kind = array("b")
        self.fixed = array("b")
        self.orientation = array("b")
        self.width = array("d")
        self.height = array("d")
        self.x = array("d")
        self.y = array("d")

        self.net_names: list[str] = []
        self.net_start = array("q")
        self.net_weight = array("d")

        self.pin_node = array("i")
        self.pin_dx = array("d")
        self.pin_dy = array("d")
        self.pin_direction = array("b")

    def add_node(self, name: str, kind: Kind, width: float = 0.0, height: float = 0.0) -> int:
        """Add an unplaced `width` x `height` node of type `kind`, and return its index.

        A port is fixed; any other node is movable. Raises RecordError if `name` is a duplicate.
        """
        node = len(self.kind)
        limits.check_limit(limits.NODE_COUNT, node + 1, self.name)
        if self.index.setdefault(name, node) != node:
            raise RecordError(f"duplicate node name {name!r}")
        self.kind.append(kind)
        self.fixed.append(kind == Kind.PORT)
        self.orientation.append(0)
        self.width.append(width)
        self.height.append(height)
        self.x.append(math.nan)
        self.y.append(math.nan)
        return node

    def add_nodes(self, names: list[str], kinds: Array, sizes: Array) -> bool:
        """Add many nodes as `add_node` does, and return whether all node names are still unique.

        Args:
            names: the names of the new nodes.
            kinds: (nodes,) their Kind values.
            sizes: (nodes, 2) their widths and heights. Further columns are ignored.
        """
        start = len(self.kind)
        end = start + len(names)
        limits.check_limit(limits.NODE_COUNT, end, self.name)
        self.index.update(zip(names, range(start, end), strict=True))
        _extend_buffer(self.kind, kinds)
        _extend_buffer(self.fixed, kinds == Kind.PORT)
        _extend_buffer(self.width, sizes[:, 0])
        _extend_buffer(self.height, sizes[:, 1])
        for buffer, default in ((self.orientation, 0), (self.x, math.nan), (self.y, math.nan)):
            _extend_buffer(buffer, np.full(len(names), default))
        return len(self.index) == end

    def get_node_index(self, name: str, nodes_path: Path | None = None) -> int:
        """Return the index of the node `name`.

        Raises:
            RecordError: if there is none. The message names `nodes_path`, the file of the nodes.
        """
        try:
            return self.index[name]
        except KeyError:
            detail = f", which {nodes_path.name} does not list" if nodes_path else ""
            raise RecordError(f"unknown node {name[:MAX_QUOTED_NAME_LENGTH]!r}{detail}") from None

    def set_corner(self, node: int, x: float, y: float, orientation: int = 0) -> None:
        """Place `node` in `orientation`, with its oriented box's lower-left corner at `x`, `y`."""
        width, height = self.width[node], self.height[node]
        if orientation >= SWAP_XY:
            width, height = height, width
        self.x[node] = x + width / 2
        self.y[node] = y + height / 2
        self.orientation[node] = orientation

    def add_net(self, name: str | None = None, weight: float = 1.0) -> None:
        """Start a net of `weight`, to which later pins belong. `name` defaults to "n<index>"."""
        limits.check_limit(
            limits.PIN_COUNT, max(len(self.pin_node), len(self.net_start)), self.name
        )
        self.net_names.append(name or f"n{len(self.net_names)}")
        self.net_start.append(len(self.pin_node))
        self.net_weight.append(weight)

    def add_pin(
        self, node: int, dx: float = 0.0, dy: float = 0.0, direction: int = PinDirection.INOUT
    ) -> None:
        """Add a pin of `direction` to the last net, at `dx`, `dy` from the center of `node`."""
        self.pin_node.append(node)
        self.pin_direction.append(direction)
        self.pin_dx.append(dx)
        self.pin_dy.append(dy)

    def add_nets(
        self,
        names: list[str],
        net_start: Array,
        pin_node: Array,
        pin_offset: Array,
        pin_direction: Array,
    ) -> None:
        """Add many pins, and the nets of weight 1 that start among them.

        Args:
            names: the names of the new nets.
            net_start: (nets,) the index of each net's first pin among the new pins. Pins before
                the first new net belong to the last existing net.
            pin_node: (pins,) each pin's node index.
            pin_offset: (pins, 2) each pin's offset from its node's center.
            pin_direction: (pins,) Direction values.
        """
        self.net_names += names
        _extend_buffer(self.net_start, net_start + len(self.pin_node))
        _extend_buffer(self.net_weight, np.ones(len(names)))
        _extend_buffer(self.pin_node, pin_node)
        _extend_buffer(self.pin_direction, pin_direction)
        _extend_buffer(self.pin_dx, pin_offset[:, 0])
        _extend_buffer(self.pin_dy, pin_offset[:, 1])
        limits.check_limit(
            limits.PIN_COUNT, max(len(self.pin_node), len(self.net_start)), self.name
        )

    def get_sizes(self, nodes: Array | slice) -> Array:
        """Return the widths and heights of `nodes` in orientation N, as (n, 2) float64."""
        return np.column_stack([np.asarray(self.width)[nodes], np.asarray(self.height)[nodes]])

    def check_positions(self, path: Path) -> None:
        """Raise ChipplaceError if a fixed node is unplaced, and record unplaced movable nodes.

        The messages name `path`, the file that should have given the positions.
        """
        is_unplaced = np.isnan(self.x)
        is_unplaced_and_fixed = is_unplaced & np.array(self.fixed, bool)
        if is_unplaced_and_fixed.any():
            name = tuple(self.index)[is_unplaced_and_fixed.argmax()]
            raise ChipplaceError(f"{path}: {name!r} is fixed but has no position")
        if is_unplaced.any():
            self.diagnostics.record_missing(
                f"{path.name} has no position for {is_unplaced.sum()} movable nodes"
            )

    def build(
        self, floorplan: Floorplan, routing: Routing | None = None, **provenance: Any
    ) -> Design:
        """Return the Design with the accumulated netlist.

        Args:
            floorplan: the design's floorplan.
            routing: the proxy cost's settings, if the files define them.
            provenance: the Provenance fields other than `notes` and `missing`.
        """
        limits.check_limit(limits.PIN_COUNT, len(self.pin_node), self.name)
        if not self.index:
            raise RecordError(f"{self.name} has no nodes")
        pin_direction = np.asarray(self.pin_direction)
        has_directions = (pin_direction != PinDirection.INOUT).any()
        netlist = Netlist(
            names=tuple(self.index),
            kind=np.asarray(self.kind),
            fixed=np.asarray(self.fixed),
            size=_stack_columns(self.width, self.height),
            centre=_stack_columns(self.x, self.y),
            orientation=np.asarray(self.orientation),
            net_names=tuple(self.net_names),
            net_start=np.append(self.net_start, len(self.pin_node)),
            net_weight=np.asarray(self.net_weight),
            pin_node=np.asarray(self.pin_node),
            pin_offset=_stack_columns(self.pin_dx, self.pin_dy),
            pin_direction=pin_direction if has_directions else pin_direction[:0],
        )
        provenance.update(
            notes=tuple(self.diagnostics.notes), missing=tuple(self.diagnostics.missing)
        )
        return Design(self.name, netlist, floorplan, Provenance(**provenance), routing)
