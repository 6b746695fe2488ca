"""The Netlist: nodes, nets and pins, stored as arrays."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from . import limits
from .csr import expand_csr_offsets, select_items
from .errors import ChipplaceError
from .geometry import ORIENTATION_COUNT, Array, make_read_only_array


class PinDirection(IntEnum):
    """A pin's direction. A net's driver is its first pin that has the lowest value."""

    OUTPUT = 0
    INOUT = 1
    INPUT = 2


class Kind(IntEnum):
    """The type of a node.

    Attributes:
        MACRO: a hard macro, which must not overlap anything.
        CLUSTER: a soft cluster of standard cells.
        CELL: one standard cell.
        PORT: an IO pin or other terminal that blocks no area.
    """

    MACRO = 0
    CLUSTER = 1
    CELL = 2
    PORT = 3


_FIELD_DTYPES: dict[str, Any] = {
    "kind": np.int8,
    "fixed": np.bool_,
    "size": np.float64,
    "centre": np.float64,
    "orientation": np.int8,
    "net_start": np.int64,
    "net_weight": np.float64,
    "pin_node": np.int32,
    "pin_offset": np.float64,
    "pin_direction": np.int8,
}
_NODE_FIELDS = ("kind", "fixed", "size", "centre", "orientation")


@dataclass(frozen=True, eq=False, repr=False)
class Netlist:
    """Nodes, nets and pins, as read-only arrays. Lengths are in the design's units.

    Attributes:
        names: the node names.
        kind: (nodes,) int8, the Kind of each node.
        fixed: (nodes,) bool, whether the input fixes each node's position.
        size: (nodes, 2) float64, width and height in orientation N.
        centre: (nodes, 2) float64, the input positions; NaN for an unplaced node.
        orientation: (nodes,) int8, the input orientations, coded as in a Placement.
        net_names: the net names.
        net_start: (nets + 1,) int64 CSR offsets. Net i has pins `net_start[i]:net_start[i + 1]`.
        net_weight: (nets,) float64, the weight of each net.
        pin_node: (pins,) int32, the node index of each pin.
        pin_offset: (pins, 2) float64, the offset from the node's center in orientation N.
        pin_direction: (pins,) int8: 0 for output, 1 for inout or unknown, 2 for input; or empty.
    """

    names: tuple[str, ...]
    kind: Array
    fixed: Array
    size: Array
    centre: Array
    orientation: Array
    net_names: tuple[str, ...]
    net_start: Array
    net_weight: Array
    pin_node: Array
    pin_offset: Array
    pin_direction: Array = field(default_factory=lambda: np.zeros(0))

    def __post_init__(self) -> None:
        for field_name, dtype in _FIELD_DTYPES.items():
            object.__setattr__(
                self, field_name, make_read_only_array(getattr(self, field_name), dtype)
            )
        self._check_shapes()
        self._check_indices()
        self._check_sizes_and_weights()

    def _check_shapes(self) -> None:
        """Raise ChipplaceError if an array has the wrong shape. Kernels do not check bounds."""
        node_count = len(self.names)
        net_count = len(self.net_names)
        pin_count = len(self.pin_node)
        expected_shapes = {
            "kind": (node_count,),
            "fixed": (node_count,),
            "size": (node_count, 2),
            "centre": (node_count, 2),
            "orientation": (node_count,),
            "net_start": (net_count + 1,),
            "net_weight": (net_count,),
            "pin_node": (pin_count,),
            "pin_offset": (pin_count, 2),
            "pin_direction": (pin_count if self.pin_direction.size else 0,),
        }
        for field_name, expected_shape in expected_shapes.items():
            shape = getattr(self, field_name).shape
            if shape != expected_shape:
                raise ChipplaceError(f"{field_name} must have shape {expected_shape}, got {shape}")

    def _check_indices(self) -> None:
        """Raise ChipplaceError if a code, a node index or a CSR offset is out of range."""
        value_counts = {
            "kind": len(Kind),
            "orientation": ORIENTATION_COUNT,
            "pin_node": len(self.names),
            "pin_direction": len(PinDirection),
        }
        for field_name, value_count in value_counts.items():
            values = getattr(self, field_name)
            is_invalid = (values < 0) | (values >= value_count)
            if is_invalid.any():
                raise ChipplaceError(
                    f"{field_name} must be in the range 0 to {value_count - 1}, "
                    f"got {values[is_invalid.argmax()]}"
                )
        pin_count = len(self.pin_node)
        net_start = self.net_start
        if net_start[0] or net_start[-1] != pin_count or (np.diff(net_start) < 0).any():
            raise ChipplaceError(
                f"net_start must be non-decreasing from 0 to {pin_count}, "
                f"got {np.array2string(net_start, threshold=8)}"
            )

    def _check_sizes_and_weights(self) -> None:
        """Raise ChipplaceError for a NaN, huge or negative value, or a macro with zero area."""
        limits.check_magnitudes(self, "size", "pin_offset", "net_weight")
        is_empty_macro = (self.kind == Kind.MACRO) & (self.size == 0).any(axis=1)
        for is_invalid, names, values, message in (
            ((self.size < 0).any(axis=1), self.names, self.size, "has a negative size"),
            (is_empty_macro, self.names, self.size, "has no area: its size is"),
            (self.net_weight < 0, self.net_names, self.net_weight, "has a negative weight"),
        ):
            if is_invalid.any():
                index = is_invalid.argmax()
                raise ChipplaceError(f"{names[index]!r} {message} {values[index].tolist()}")

    @cached_property
    def index(self) -> dict[str, int]:
        """A mapping from node name to node index."""
        return {name: node for node, name in enumerate(self.names)}

    @cached_property
    def macros(self) -> Array:
        """(macros,) int64: the node indices of the movable hard macros, which an episode places."""
        return np.flatnonzero((self.kind == Kind.MACRO) & ~self.fixed)

    @cached_property
    def soft(self) -> Array:
        """(nodes,) bool: whether each node is a standard cell or cluster that is not `fixed`."""
        return ((self.kind == Kind.CLUSTER) | (self.kind == Kind.CELL)) & ~self.fixed

    @cached_property
    def pin_net(self) -> Array:
        """(pins,) int32: the net index of each pin."""
        return expand_csr_offsets(self.net_start, np.int32)

    @cached_property
    def drivers_first(self) -> Array | slice:
        """An index into the pin arrays that puts each net's driver first among its pins."""
        if not self.pin_direction.size:
            return slice(None)
        # The direction is in the low two bits, so pins are sorted by net and then by direction.
        sort_keys = 4 * self.pin_net.astype(np.int64) + self.pin_direction
        return np.argsort(sort_keys, kind="stable")

    def with_pins(self, kept: Array) -> "Netlist":
        """Return a copy with only the pins in the mask `kept`, (pins,) bool.

        Nets that are left with fewer than two pins are removed.
        """
        net_start, net_mask, pin_mask = select_items(
            self.pin_net, len(self.net_weight), kept, min_count=2
        )
        return replace(
            self,
            net_names=tuple(compress(self.net_names, net_mask.tolist())),
            net_start=net_start,
            net_weight=self.net_weight[net_mask],
            pin_node=self.pin_node[pin_mask],
            pin_offset=self.pin_offset[pin_mask],
            pin_direction=self.pin_direction[pin_mask[: len(self.pin_direction)]],
        )

    def with_nodes(self, kept: Array) -> "Netlist":
        """Return a copy with only the nodes in the mask `kept`, (nodes,) bool, and their pins."""
        pruned_netlist = self.with_pins(kept[self.pin_node])
        new_node_index = kept.cumsum() - 1
        return replace(
            pruned_netlist,
            names=tuple(compress(self.names, kept.tolist())),
            pin_node=new_node_index[pruned_netlist.pin_node],
            **{field_name: getattr(self, field_name)[kept] for field_name in _NODE_FIELDS},
        )
