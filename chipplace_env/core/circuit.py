"""The logical netlist of a LEF/DEF design, as timing analysis needs it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .hierarchical_names import STANDARD_SYNTAX, NameSyntax
from .library import Master

CONSTANT_LITERALS = ("1'b0", "1'b1")  # indexed by logic value
UNCONNECTED = "-"
PORT_DIRECTIONS = ("input", "output", "inout")


class Terminal(NamedTuple):
    """A pin of a component or, if `component` is None, an IO pin."""

    component: str | None
    pin: str


@dataclass
class HierarchyRecords:
    """The hierarchy that flattening removes. Names are full paths in the standard spelling.

    Attributes:
        module: (instance, its module) for each hierarchical instance, parents first.
        port: (port bit, its direction, the wire or constant outside or `UNCONNECTED`).
        assign: (wire, the wire or constant assigned to it), in the order of the source.
        pin: (component, pin, wire), only where the component's module has several separate wires
            of the pin's net.
    """

    module: list[tuple[str, ...]] = field(default_factory=list)
    port: list[tuple[str, ...]] = field(default_factory=list)
    assign: list[tuple[str, ...]] = field(default_factory=list)
    pin: list[tuple[str, ...]] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Circuit:
    """The logical netlist of a DEF. Names are spelled in the DEF's `syntax`.

    Attributes:
        path: the file that it was read from.
        top: the name of the top module.
        masters: by component.
        pins: for each pin of the design, its name in the master's LEF, or the IO pin's name.
        port_directions: each IO pin's direction, one of `PORT_DIRECTIONS`.
        extra_terminals: by net, the connections that are not pins of the design: those of supply
            nets, of special nets, and of components that have no position to be routed to.
        constants: the logic value of each supply net.
        tie_nets: the nets with `USE TIEOFF`.
        hierarchy: the modules and wires of the Verilog that the DEF was flattened from, if any.
        syntax: the hierarchy divider and the bus brackets.
        assumed_buses: each (master, bus) whose bit order was assumed to be descending.
    """

    path: Path
    top: str
    masters: dict[str, Master]
    pins: list[str]
    port_directions: dict[str, str]
    extra_terminals: dict[str, list[Terminal]]
    constants: dict[str, int]
    tie_nets: set[str]
    hierarchy: HierarchyRecords
    syntax: NameSyntax = STANDARD_SYNTAX
    assumed_buses: tuple[tuple[str, str], ...] = ()
