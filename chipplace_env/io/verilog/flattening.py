"""Flattening a hierarchy of Verilog modules into components and nets."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from ...core import limits
from ...core.circuit import CONSTANT_LITERALS, UNCONNECTED, HierarchyRecords, Terminal
from ...core.geometry import Array
from .master_pins import MasterPorts
from .module_reader import HIGH_IMPEDANCE, ONE, ZERO, Instance, Module, NetlistError, fit_width

_CONSTANT_NAMES = {
    ZERO: CONSTANT_LITERALS[0],
    ONE: CONSTANT_LITERALS[1],
    HIGH_IMPEDANCE: UNCONNECTED,
}
_RESERVED_NAME = "PIN"  # denotes an IO pin in a DEF net, so a component of this name is escaped


class FlatNetlist(NamedTuple):
    """A netlist whose names are full paths in the standard spelling.

    Attributes:
        top: the name of the top module.
        instances: each leaf instance's master.
        ports: the direction and the net of each bit of the top module's ports.
        nets: each net's terminals.
        constant_nets: the nets that are assigned a constant.
        tied_terminals: the pins that are connected directly to 0, and those connected to 1.
        hierarchy: the records needed to restore the modules.
        assumed_buses: each (master, bus) whose bit order no file declares.
        empty_modules: the instantiated modules with no instances or assigns.
    """

    top: str
    instances: dict[str, str]
    ports: dict[str, tuple[str, str]]
    nets: dict[str, list[Terminal]]
    constant_nets: set[str]
    tied_terminals: tuple[list[Terminal], list[Terminal]]
    hierarchy: HierarchyRecords
    assumed_buses: list[tuple[str, str]]
    empty_modules: list[str]


class _FlatSize(NamedTuple):
    """The size of one instance of a module after flattening.

    Attributes:
        instance_count: leaf and hierarchical instances.
        pin_count: pins of the connected ports of leaf instances.
        bit_count: bits of wires and of assign targets.
        name_length: total characters in the paths of those instances and bits.
        depth: levels of hierarchy below the module.
    """

    instance_count: int
    pin_count: int
    bit_count: int
    name_length: int
    depth: int


def flatten_module(
    path: Path, top: Module, modules: Mapping[str, Module], master_ports: MasterPorts
) -> FlatNetlist:
    """Flatten `top`, one of the `modules` of the file `path`, after checking the size limits.

    `master_ports` resolves the ports of leaf instances to LEF pins.
    """
    flattener = _Flattener(path, modules, master_ports)
    flattener.measure_module(top, 0)
    flattener.add_module(top, "", 0)
    return flattener.build_netlist(top)


class _Flattener:
    """Expands the `modules` of the file `path`, resolving leaf ports with `master_ports`.

    Bit indices are global to the design. Constants keep their negative values.
    """

    def __init__(
        self, path: Path, modules: Mapping[str, Module], master_ports: MasterPorts
    ) -> None:
        self.path = path
        self.modules = modules
        self.master_ports = master_ports
        self.sizes: dict[str, _FlatSize | None] = {}  # None while a module is being measured
        self.list_bit_names = cache(Module.list_bit_names)
        self.bit_names: list[str] = []
        self.bit_depths: list[int] = []
        self.bit_scopes: list[int] = []  # the first bit of the same module instance
        self.assigns: list[tuple[int, int]] = []
        self.port_connections: list[tuple[int, int]] = []
        self.instances: dict[str, str] = {}
        self.pins: list[tuple[int, Terminal]] = []
        self.hierarchy = HierarchyRecords()

    def measure_module(self, module: Module, depth: int) -> _FlatSize:
        """Return the size of `module`, at level `depth`, and check it without expanding it."""
        limits.check_limit(limits.NESTING_DEPTH, depth, self.path)
        if module.name not in self.sizes:
            self.sizes[module.name] = None
            self.sizes[module.name] = self._sum_sizes(module, depth)
        size = self.sizes[module.name]
        if size is None:
            raise NetlistError(module.node.header, f"module {module.name!r} contains itself")
        limits.check_limit(limits.NESTING_DEPTH, depth + size.depth, self.path)
        return size

    def _sum_sizes(self, module: Module, depth: int) -> _FlatSize:
        """Add up the contents and children of `module`, at level `depth`, and check the limits."""
        instance_count = len(module.instances)
        pin_count = child_depth = 0
        bit_count = module.bit_count + sum(len(target) for target, _ in module.assigns)
        name_length = sum(map(len, module.instances))
        name_length += sum(len(name) * len(wire.bits) for name, wire in module.wires.items())
        for instance in module.instances.values():
            if child := self._get_child(instance):
                size = self.measure_module(child, depth + 1)
                instance_count += size.instance_count
                pin_count += size.pin_count
                bit_count += size.bit_count
                prefix_count = size.instance_count + size.bit_count
                name_length += size.name_length + prefix_count * (len(instance.name) + 1)
                child_depth = max(child_depth, size.depth + 1)
            else:
                for port, _ in instance.connections:
                    pin_count += len(self.master_ports.get_pins(instance, port))
        limits.check_limit(limits.NODE_COUNT, instance_count, self.path)
        limits.check_limit(limits.PIN_COUNT, pin_count, self.path)
        limits.check_limit(limits.WIRE_BIT_COUNT, bit_count, self.path)
        limits.check_limit(limits.TOTAL_NAME_LENGTH, name_length, self.path)
        return _FlatSize(instance_count, pin_count, bit_count, name_length, child_depth)

    def _get_child(self, instance: Instance) -> Module | None:
        """Return the module of a hierarchical `instance`, or None for an instance of a master."""
        library = self.master_ports.library
        if instance.module_name in library.masters:
            return None
        child = self.modules.get(instance.module_name)
        if child is None or _is_black_box(child):
            raise NetlistError(
                instance.node,
                f"{instance.module_name!r} is neither a module with contents "
                f"nor a master in {library.file_names}",
            )
        return child

    def add_module(self, module: Module, prefix: str, depth: int) -> int:
        """Add an instance of `module` at `depth`, with path `prefix`. Return its first bit."""
        offset = len(self.bit_names)
        self.bit_names += [prefix + name for name in self.list_bit_names(module)]
        self.bit_depths += [depth] * module.bit_count
        self.bit_scopes += [offset] * module.bit_count
        for targets, sources in module.assigns:
            self.assigns += [
                (offset + target, _shift_bit(source, offset))
                for target, source in zip(targets, sources, strict=True)
                if target >= 0 and source != HIGH_IMPEDANCE
            ]
        for instance in module.instances.values():
            path = prefix + instance.name
            if child := self._get_child(instance):
                self.hierarchy.module.append((path, child.name))
                child_offset = self.add_module(child, f"{path}/", depth + 1)
                self._connect_child(instance, child, child_offset, offset)
            else:
                self._add_leaf(instance, f"\\{path}" if path == _RESERVED_NAME else path, offset)
        return offset

    def _connect_child(
        self, instance: Instance, child: Module, child_offset: int, offset: int
    ) -> None:
        """Connect the ports of `instance`, whose module is `child`, to the parent's wires.

        `child_offset` and `offset` are the first global bits of the instance and of its parent.
        """
        node = instance.node
        connections = {child.get_port_name(port, node): bits for port, bits in instance.connections}
        for port in dict.fromkeys([*child.ports, *connections]):
            inner_bits = child.wires[port].bits
            outer_bits = fit_width(node, connections.get(port, [HIGH_IMPEDANCE]), len(inner_bits))
            for inner_bit, outer_bit in zip(inner_bits, outer_bits, strict=True):
                inner = child_offset + inner_bit
                outer = _shift_bit(outer_bit, offset)
                self.port_connections.append((inner, outer))
                record = self.bit_names[inner], child.directions[port], self._get_bit_name(outer)
                self.hierarchy.port.append(record)

    def _add_leaf(self, instance: Instance, path: str, offset: int) -> None:
        """Add the leaf `instance` as `path`. `offset` is the first global bit of its parent."""
        self.instances[path] = instance.module_name
        for port, bits in instance.connections:
            pins = self.master_ports.get_pins(instance, port)
            if not pins:
                continue
            for pin, bit in zip(pins, fit_width(instance.node, bits, len(pins)), strict=True):
                if pin is not None:
                    self.pins.append((_shift_bit(bit, offset), Terminal(path, pin)))
                elif bit >= 0:
                    message = (
                        f"the LEF of {instance.module_name!r} lacks a declared bit of {port!r}"
                    )
                    raise NetlistError(instance.node, message)

    def _get_bit_name(self, bit: int) -> str:
        """Return the path of the global `bit`, or the literal if it is a constant."""
        return self.bit_names[bit] if bit >= 0 else _CONSTANT_NAMES[bit]

    def _label_connected_bits(self, pairs: list[tuple[int, int]]) -> Array:
        """Return (bits,) labels that are equal for the bits that `pairs` connect."""
        edges = np.array(pairs, int).reshape(-1, 2)
        edges = edges[edges[:, 1] >= 0]
        bit_count = len(self.bit_names)
        graph = scipy.sparse.coo_array((np.ones(len(edges)), edges.T), (bit_count, bit_count))
        return connected_components(graph, directed=False)[1]

    def _find_ambiguous_bits(self, net_labels: Array) -> list[bool]:
        """Return, for each bit, whether its module has a separate wire of the same net.

        Wires are separate if no assign joins them. `net_labels` is (bits,), the net of each bit.
        """
        segment_labels = self._label_connected_bits(self.assigns)
        first_bits = np.unique(segment_labels, return_index=True)[1]
        keys = net_labels.astype(np.int64) * len(self.bit_names) + np.array(self.bit_scopes, int)
        _, key_indices, counts = np.unique(
            keys[first_bits], return_inverse=True, return_counts=True
        )
        return (counts[key_indices] > 1)[segment_labels].tolist()

    def _list_net_names(self, net_labels: Array) -> list[str]:
        """Return the net name of each bit, given the (bits,) `net_labels`.

        A net is named after its bit that is highest in the hierarchy, then alphabetically first.
        """
        best_names: dict[int, tuple[int, str]] = {}
        candidates = zip(self.bit_depths, self.bit_names, strict=True)
        for label, candidate in zip(net_labels.tolist(), candidates, strict=True):
            best_names[label] = min(best_names.setdefault(label, candidate), candidate)
        return [best_names[label][1] for label in net_labels.tolist()]

    def build_netlist(self, top: Module) -> FlatNetlist:
        """Merge the connected bits into nets, once the instance of `top` has been added."""
        connections = self.assigns + self.port_connections
        net_labels = self._label_connected_bits(connections)
        net_names = self._list_net_names(net_labels)

        ports: dict[str, tuple[str, str]] = {}
        nets: dict[str, list[Terminal]] = {}
        for port in dict.fromkeys(top.ports):
            for bit in top.wires[port].bits:
                ports[self.bit_names[bit]] = top.directions[port], net_names[bit]
                nets.setdefault(net_names[bit], []).append(Terminal(None, self.bit_names[bit]))
        tied_terminals: tuple[list[Terminal], list[Terminal]] = [], []
        is_ambiguous = self._find_ambiguous_bits(net_labels)
        for bit, terminal in self.pins:
            if bit >= 0:
                nets.setdefault(net_names[bit], []).append(terminal)
                if is_ambiguous[bit]:
                    self.hierarchy.pin.append((*map(str, terminal), self.bit_names[bit]))
            elif bit != HIGH_IMPEDANCE:
                tied_terminals[bit == ONE].append(terminal)
        self.hierarchy.assign = [tuple(map(self._get_bit_name, pair)) for pair in self.assigns]
        return FlatNetlist(
            top.name,
            self.instances,
            ports,
            nets,
            {net_names[bit] for bit, source in connections if source in (ZERO, ONE)},
            tied_terminals,
            self.hierarchy,
            self.master_ports.assumed_buses,
            [name for name in self.sizes if _is_empty(self.modules[name])],
        )


def _shift_bit(bit: int, offset: int) -> int:
    """Return the global index of the module-level `bit`, by adding `offset` unless constant."""
    return bit + offset if bit >= 0 else bit


def _is_empty(module: Module) -> bool:
    """Return whether `module` has no instances and no assigns."""
    return not (module.instances or module.assigns)


def _is_black_box(module: Module) -> bool:
    """Return whether `module` only declares a cell. Synthesis empties modules with no outputs."""
    return _is_empty(module) and (
        not set(module.directions.values()) <= {"input"}
        or any("blackbox" in str(attribute) for attribute in module.node.attributes)
    )
