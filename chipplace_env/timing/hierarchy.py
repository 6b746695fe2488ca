r"""A netlist as nested module instances, with their ports, wires and cells.

Names here are in OpenSTA's spelling: DEF's standard one, with only `\ / [ ]` escaped.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..core.circuit import Terminal
from ..core.errors import ChipplaceError
from ..core.hierarchical_names import make_index_range, split_bus_bit
from ..core.library import Master

GENERATED_PREFIX = "chipplace_"  # of the names that the user's files do not have
_MAX_SPARSE_BUS_WIDTH = 2**16  # bits; a wider bus with gaps becomes scalar wires


def escape_for_opensta(identifier: str) -> str:
    """Return OpenSTA's spelling of `identifier`, in which every character is literal."""
    return identifier if identifier.isidentifier() else re.sub(r"[\\/\[\]]", r"\\\g<0>", identifier)


class Cell(NamedTuple):
    """A leaf instance: its full `path`, and the wire or constant on each connected LEF pin."""

    path: str
    master: Master
    connections: dict[str, str]


class Port(NamedTuple):
    """One bit of a module's port, and the parent's wire or constant on it, if there is one."""

    direction: str
    outer_wire: str | None = None


@dataclass(eq=False, repr=False)
class Scope:
    """One instance of a module. Its keys and wires are local names, which follow `prefix`.

    Attributes:
        module_name: the name of the instantiated module.
        parent: the enclosing instance, or None at the top.
        prefix: the instance's path with a final slash; empty at the top.
        depth: the number of levels in that path.
        children: the module instances in it.
        cells: the leaf instances in it.
        ports: by bit.
        wires: an ordered set, which includes the ports.
        assigns: the (target, source) of each `assign` statement.
    """

    module_name: str
    parent: "Scope | None" = None
    prefix: str = ""
    depth: int = 0
    children: dict[str, "Scope"] = field(default_factory=dict)
    cells: dict[str, Cell] = field(default_factory=dict)
    ports: dict[str, Port] = field(default_factory=dict)
    wires: dict[str, None] = field(default_factory=dict)
    assigns: list[tuple[str, str]] = field(default_factory=list)

    @cached_property
    def buses(self) -> dict[str, range]:
        """The indices of each bus that Verilog can declare. Other bits become scalar wires.

        DEF allows what a declaration does not: bits of several directions, or a bus and a scalar
        of one name. OpenSTA's SPEF reader allows no negative index.
        """
        bits: dict[str, dict[int, str | None]] = defaultdict(dict)
        for wire in (*self.ports, *self.wires):
            bus, index = split_bus_bit(wire)
            if index is not None:
                bits[bus][index] = self.ports[wire].direction if wire in self.ports else None
        buses = {}
        for bus, directions in bits.items():
            indices = [index for index, direction in directions.items() if direction]
            indices = indices or sorted(directions, reverse=True)
            low, high = min(indices), max(indices)
            is_uniform = len({directions[index] for index in indices}) == 1
            is_dense = high - low < max(len(indices), _MAX_SPARSE_BUS_WIDTH)
            if is_uniform and is_dense and low >= 0 and bus not in self.wires:
                left, right = (low, high) if indices[0] < indices[-1] else (high, low)
                buses[bus] = make_index_range(left, right)
        return buses

    @cached_property
    def port_buses(self) -> set[str]:
        """The names in `buses` that are ports."""
        return {split_bus_bit(port)[0] for port in self.ports} & self.buses.keys()

    def get_declared_name(self, wire: str) -> str:
        """Return OpenSTA's name of `wire`: with escaped brackets, if it is no bit of `buses`."""
        bus, index = split_bus_bit(wire)
        if index is None or (
            bus in self.buses and (wire in self.ports or bus not in self.port_buses)
        ):
            return wire
        scalar_name = rf"{bus}\[{index}\]"
        if scalar_name in self.wires:
            raise ChipplaceError(
                f"OpenSTA cannot distinguish the wire {wire!r} from {self.prefix + scalar_name!r}"
            )
        return scalar_name


class Wire(NamedTuple):
    """A wire, identified by its local `name` in a `scope`."""

    scope: Scope
    name: str

    @property
    def path(self) -> str:
        """The full hierarchical name, in OpenSTA's spelling."""
        return self.scope.prefix + self.scope.get_declared_name(self.name)


class Hierarchy(NamedTuple):
    """The netlist of a design as nested modules.

    Attributes:
        top: the top module's instance.
        cells: the leaf instances, by component name.
        port_names: OpenSTA's name of each IO pin.
        terminals: the component and pin name of each pin of the design.
        timed_net_names: for each net of the design, the wires under which OpenSTA looks up its
            parasitics; none for a constant net.
        saved_net_names: for each net, its names in the user's files, the DEF's name first.
    """

    top: Scope
    cells: dict[str, Cell]
    port_names: dict[str, str]
    terminals: list[Terminal]
    timed_net_names: list[list[str]]
    saved_net_names: list[list[str]]
