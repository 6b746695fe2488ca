"""The parasitics of routes, as SPEF (IEEE 1481)."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from ..core.design import Design
from ..core.hierarchical_names import normalize_pin_name, split_bus_bit
from ..core.netlist import PinDirection
from ..routing.global_router import Routes
from .hierarchy import Hierarchy
from .hierarchy_builder import build_hierarchy, get_circuit
from .libraries import CellModel

_MIN_RESISTANCE = 1e-9  # kilohms. OpenSTA cannot reduce a network with a zero resistance.
_PORT_DIRECTIONS = {"input": "I", "output": "O", "inout": "B"}
_PIN_DIRECTIONS = {PinDirection.INPUT: "I", PinDirection.OUTPUT: "O", PinDirection.INOUT: "B"}
_UNREADABLE_NAME = re.compile(r"/\d|[^!-9;-~]")  # a level's leading digit, a colon, or not ASCII
_SPECIAL_CHARACTER = re.compile(r"\\.|[^\w/]", re.ASCII)
_SPEF_HEADER = """\
*SPEF "IEEE 1481-1998"
*DESIGN "{top}"
*DATE ""
*VENDOR "chipplace"
*PROGRAM "chipplace"
*VERSION "1"
*DESIGN_FLOW "PIN_CAP NONE" "NAME_SCOPE LOCAL"
*DIVIDER /
*DELIMITER :
*BUS_DELIMITER [ ]
*T_UNIT 1 NS
*C_UNIT 1 FF
*R_UNIT 1 KOHM
*L_UNIT 1 HENRY
"""


class _PinNode(NamedTuple):
    """A pin's `name` as a node of its net, and its `connection` line, if it can have one."""

    name: str
    connection: str | None


class _NameMap:
    """The NAME_MAP section, which gives each name a short index."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add_name(self, name: str) -> str:
        """Return the index of `name`, which is in OpenSTA's spelling."""
        index = f"*{len(self.lines) + 1}"
        if _needs_quotes(name):
            text = '"' + re.sub(r'["\\]', r"\\\g<0>", name) + '"'
        else:
            text = _escape_name(name)
        self.lines.append(f"{index} {text}")
        return index


class SpefNames(NamedTuple):
    """The parts of a design's SPEF that no placement changes.

    Attributes:
        header: up to the first net, with the name map and the ports.
        net_indices: for each net, the index in the name map of each name that it is written under.
        pin_nodes: for each pin, its node, or None if its model lacks it.
    """

    header: str
    net_indices: list[list[str]]
    pin_nodes: list[_PinNode | None]


def name_spef_nodes(design: Design, models: Mapping[str, CellModel] | None = None) -> SpefNames:
    """Return the names of the nets and pins of `design`.

    With `models`, the cell model of each master, the names match the text of `format_verilog`.
    With None they match the user's files.
    """
    hierarchy = build_hierarchy(design)
    name_map = _NameMap()
    pin_nodes = _name_pins(design, hierarchy, models, name_map)
    net_names = hierarchy.saved_net_names if models is None else hierarchy.timed_net_names
    net_indices = [
        [name_map.add_name(name) for name in names] if pin_count > 1 else []
        for names, pin_count in zip(net_names, np.diff(design.net_start).tolist(), strict=True)
    ]
    connections = (node.connection for node in pin_nodes if node and node.connection)
    ports = dict.fromkeys(line[3:] for line in connections if line.startswith("*P"))
    lines = [_SPEF_HEADER.format(top=re.sub(r"\W", "_", hierarchy.top.module_name))]
    lines += ["*NAME_MAP", *name_map.lines] if name_map.lines else []
    lines += ["", "*PORTS", *ports] if ports else []
    return SpefNames("\n".join(lines), net_indices, pin_nodes)


def format_spef(routes: Routes, names: SpefNames, resistance: float, capacitance: float) -> str:
    """Return the SPEF of `routes`. Each wire is a resistor with half its capacitance at each end.

    Args:
        routes: the routes of a LEF/DEF or Verilog design.
        names: the result of `name_spef_nodes` for that design.
        resistance: of a wire, in kilohms per micron.
        capacitance: of a wire, in femtofarads per micron.
    """
    design = routes.placement.design
    trees = routes.trees
    stub_lengths = routes.stub_lengths
    pin_nodes = names.pin_nodes
    tree_node_count = len(trees.parent)
    adjacent_lengths = (
        routes.branch_lengths
        + np.bincount(trees.parent, routes.branch_lengths, tree_node_count)
        + np.bincount(trees.pin_node, stub_lengths, tree_node_count)
    )
    node_capacitance = (capacitance / 2 * adjacent_lengths).tolist()
    stub_capacitance = (capacitance / 2 * stub_lengths).tolist()
    net_capacitance = (capacitance * routes.net_lengths).tolist()
    branch_resistance = np.maximum(resistance * routes.branch_lengths, _MIN_RESISTANCE).tolist()
    stub_resistance = np.maximum(resistance * stub_lengths, _MIN_RESISTANCE).tolist()
    parents = trees.parent.tolist()
    terminals = trees.pin_node.tolist()
    pin_starts = design.net_start.tolist()
    roots, tree_ends = trees.start.tolist(), trees.end.tolist()

    def format_net(net: int, index: str) -> list[str]:
        """Return the lines of the *D_NET section of `net`, under the name map's `index`."""
        root = roots[net]
        prefix = f"{index}:"
        tree_nodes = range(root, tree_ends[net])
        pins = [(p, n) for p in range(pin_starts[net], pin_starts[net + 1]) if (n := pin_nodes[p])]
        capacitors = [f"{node.name} {stub_capacitance[pin]:.6g}" for pin, node in pins]
        capacitors += [f"{prefix}{k - root + 1} {node_capacitance[k]:.6g}" for k in tree_nodes]
        resistors = [
            f"{node.name} {prefix}{terminals[pin] - root + 1} {stub_resistance[pin]:.6g}"
            for pin, node in pins
        ]
        resistors += [
            f"{prefix}{k - root + 1} {prefix}{parents[k] - root + 1} {branch_resistance[k]:.6g}"
            for k in tree_nodes[1:]
        ]
        connections = [node.connection for _, node in pins if node.connection]
        return [
            f"\n*D_NET {index} {net_capacitance[net]:.6g}",
            *(["*CONN", *connections] if connections else []),
            "*CAP",
            *(f"{number} {line}" for number, line in enumerate(capacitors, 1)),
            *(["*RES"] if resistors else []),
            *(f"{number} {line}" for number, line in enumerate(resistors, 1)),
            "*END",
        ]

    nets = (format_net(net, i) for net, indices in enumerate(names.net_indices) for i in indices)
    return "\n".join([names.header, *map("\n".join, nets), ""])


def _name_pins(
    design: Design, hierarchy: Hierarchy, models: Mapping[str, CellModel] | None, name_map: _NameMap
) -> list[_PinNode | None]:
    """Return the node of each pin of `design`, or None for a pin that its model lacks.

    Instance paths come from `hierarchy`, and are added to `name_map`. `models` is as in
    `name_spef_nodes`.
    """
    get_index = cache(name_map.add_name)

    @cache
    def name_master_pin(master: str, pin: str) -> str | None:
        """Return the SPEF name of `pin` of `master`, or None if its model lacks it."""
        if models is None:
            return _escape_name(normalize_pin_name(pin))
        bit = models[master].pins.get(pin)
        return _escape_name(bit.name) if bit else None

    directions = {
        name: _PORT_DIRECTIONS[d] for name, d in get_circuit(design).port_directions.items()
    }
    nodes: list[_PinNode | None] = []
    for component, pin in hierarchy.terminals:
        if component is None:
            path = hierarchy.port_names[pin]
            if _needs_quotes(path):
                nodes.append(_PinNode(get_index(path), None))  # *P lines cannot use the name map.
            else:
                name = _escape_name(path)
                nodes.append(_PinNode(name, f"*P {name} {directions[pin]}"))
            continue
        cell = hierarchy.cells[component]
        if pin_name := name_master_pin(cell.master.name, pin):
            name = f"{get_index(cell.path)}:{pin_name}"
            nodes.append(_PinNode(name, f"*I {name} {_PIN_DIRECTIONS[cell.master.pins[pin][2]]}"))
        else:
            nodes.append(None)
    return nodes


def _needs_quotes(name: str) -> bool:
    """Return whether OpenSTA could misread `name` as a SPEF identifier, even with escapes."""
    return bool(_UNREADABLE_NAME.search("/" + name))


def _escape_name(name: str) -> str:
    """Return `name` as a SPEF identifier, with a final bus index left unescaped."""
    bus, index = split_bus_bit(name)
    escaped_bus = _SPECIAL_CHARACTER.sub(lambda match: "\\" + match[0][-1], bus)
    return escaped_bus + ("" if index is None else f"[{index}]")
