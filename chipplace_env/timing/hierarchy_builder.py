"""Restoring the module hierarchy of a flat netlist, so that an SDC finds its objects.

The DEF's hierarchy records give the ports and wires of a design that came from Verilog. Without
them the levels follow from the components' names, and a net gets a port wherever it crosses one.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from scipy.cluster.hierarchy import DisjointSet

from ..core import limits
from ..core.circuit import (
    CONSTANT_LITERALS,
    UNCONNECTED,
    Circuit,
    Terminal,
)
from ..core.design import Design
from ..core.errors import ChipplaceError
from ..core.hierarchical_names import (
    STANDARD_SYNTAX,
    split_bus_bit,
    split_path,
    translate_name,
    unescape_name,
)
from ..core.memoization import cache_on_instance
from ..core.netlist import PinDirection
from .hierarchy import GENERATED_PREFIX, Cell, Hierarchy, Port, Scope, Wire, escape_for_opensta


def get_circuit(design: Design) -> Circuit:
    """Return the logical netlist of `design`, which must come from LEF with all its pins."""
    if design.library_data is None:
        raise ChipplaceError(
            f"{design.name} has no cell library: load it from LEF, with DEF or Verilog"
        )
    circuit = design.library_data.circuit
    if len(circuit.pins) != len(design.pin_node):
        raise ChipplaceError(
            f"{design.name} was loaded without some of its pins, which timing needs"
        )
    return circuit


@cache_on_instance
def build_hierarchy(design: Design) -> Hierarchy:
    """Return the hierarchy of `design`. It is built once."""
    circuit = get_circuit(design)
    components = [name if name in circuit.masters else None for name in design.names]
    pins = zip(design.pin_node.tolist(), circuit.pins, strict=True)
    terminals = [Terminal(components[node], pin) for node, pin in pins]
    builder = _HierarchyBuilder(circuit)
    extra_nets = dict(circuit.extra_terminals)
    starts = design.net_start.tolist()
    nets = [
        builder.connect_net(name, terminals[start:end] + extra_nets.pop(name, []))
        for name, start, end in zip(design.net_names, starts, starts[1:], strict=False)
    ]
    for name, extra_terminals in extra_nets.items():
        builder.connect_net(name, [t for t in extra_terminals if not builder.is_connected(t)])
    names = [builder.name_parasitics(net) if net else ([], []) for net in nets]
    return Hierarchy(
        builder.top,
        builder.cells,
        {name: wire.path for name, wire in builder.port_wires.items()},
        terminals,
        [timed_names for timed_names, _ in names],
        [saved_names for _, saved_names in names],
    )


@dataclass(eq=False)
class _Net:
    """Wires that are connected to one another. The first is the one that the DEF names."""

    wires: list[Wire]
    is_constant: bool = False
    name: str | None = None  # in the DEF

    @cached_property
    def wire_by_scope(self) -> dict[Scope, str]:
        """The name of the net's first wire in each scope."""
        return dict(reversed(self.wires))

    def get_top_scope(self) -> Scope:
        """Return the shallowest scope in which the net has a wire."""
        return min(self.wire_by_scope, key=lambda scope: scope.depth)

    def add_wire(self, scope: Scope, name: str) -> None:
        """Add the wire `name` of `scope` to the net, and declare it there."""
        self.wire_by_scope.setdefault(scope, name)
        self.wires.append(Wire(scope, name))
        scope.wires[name] = None


class _HierarchyBuilder:
    """Builds the scopes of `circuit`, using its hierarchy records."""

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.top = Scope(circuit.top)
        self.scopes = {"": self.top}  # by prefix
        self.generated_count = 0
        records = circuit.hierarchy
        # A level cannot have the name of a component: `a/b` beside `a` is one name.
        paths = {name: self._split_instance(self._translate(name)) for name in circuit.masters}
        self.leaf_paths = {"/".join(levels) for levels in paths.values()}
        for path, module_name in records.module:
            self._make_scope(self._split_instance(path))[0].module_name = module_name
        self.cells: dict[str, Cell] = {}
        self.cell_scopes: dict[str, Scope] = {}
        for component, levels in paths.items():
            self._add_cell(component, levels)
        self.port_wires: dict[str, Wire] = {}
        for name, direction in circuit.port_directions.items():
            wire = self.port_wires[name] = self._make_wire(self.top, self._translate(name))
            self.top.ports[wire.name] = Port(direction)
        self.connected_ports: set[str] = set()
        # OpenSTA merges the left side of an assign into the right, whose name the result keeps.
        self.merged_into: dict[Wire, Wire] = {}
        self.nets = self._read_connections(records.assign, records.port)
        self.pin_wires = {
            ("/".join(self._split_instance(component)), pin): self._find_wire(wire)
            for component, pin, wire in records.pin
        }

    def _translate(self, name: str) -> str:
        """Convert `name` from the DEF's divider and bus characters to the standard ones."""
        return translate_name(name, self.circuit.syntax, STANDARD_SYNTAX)

    def _split_instance(self, name: str) -> list[str]:
        """Return the levels of the instance path `name`, in OpenSTA's spelling."""
        levels = split_path(name)
        limits.check_limit(limits.NESTING_DEPTH, len(levels) - 1, self.circuit.path)
        return [level if level.isidentifier() else _respell_name(level) for level in levels]

    def _make_scope(self, levels: list[str]) -> tuple[Scope, list[str]]:
        """Return the deepest scope on the path `levels`, and the levels that remain."""
        scope = self.top
        for depth, level in enumerate(levels):
            if level not in scope.children:
                path = scope.prefix + level
                if path in self.leaf_paths:
                    return scope, levels[depth:]
                child = Scope(f"{GENERATED_PREFIX}module", scope, f"{path}/", depth + 1)
                scope.children[level] = self.scopes[child.prefix] = child
            scope = scope.children[level]
        return scope, []

    def _add_cell(self, component: str, levels: list[str]) -> None:
        """Add the leaf instance of `component`, whose path is `levels`."""
        scope, remaining = self._make_scope(levels[:-1])
        name = r"\/".join([*remaining, levels[-1]])
        if name in scope.cells:
            raise self._make_error(f"two components are named {component!r}, apart from escapes")
        cell = Cell(scope.prefix + name, self.circuit.masters[component], {})
        scope.cells[name] = self.cells[component] = cell
        self.cell_scopes[component] = scope

    def _make_wire(self, scope: Scope, local_name: str) -> Wire:
        """Declare the wire `local_name` in `scope`, and return it."""
        bus, index = split_bus_bit(local_name)
        name = _respell_name(bus) + ("" if index is None else f"[{index}]")
        scope.wires[name] = None
        return Wire(scope, name)

    def _find_wire(self, path: str) -> Wire:
        """Return the wire at `path`, in the deepest scope that exists on it."""
        local_start = path.rfind("/") + 1
        if scope := self.scopes.get(path[:local_start]):  # the usual case, found faster
            return self._make_wire(scope, path[local_start:])
        scope = self.top
        levels = split_path(path)
        for level in levels[:-1]:
            child = scope.children.get(_respell_name(level))
            if child is None:
                break
            scope = child
        return self._make_wire(scope, "/".join(levels[scope.depth :]))

    def _find_root_wire(self, wire: Wire) -> Wire:
        """Return the wire that `wire` is finally merged into, with path compression."""
        chain = []
        while wire in self.merged_into:
            chain.append(wire)
            wire = self.merged_into[wire]
        self.merged_into.update(dict.fromkeys(chain, wire))
        return wire

    def _add_assign(self, target: Wire, source: Wire) -> None:
        """Add `assign target = source`, unless the two wires are already merged."""
        target_root, source_root = self._find_root_wire(target), self._find_root_wire(source)
        if target_root != source_root:  # OpenSTA hangs if a net is merged into itself.
            self.merged_into[target_root] = source_root
            target.scope.assigns.append((target.name, source.name))

    def _read_connections(
        self, assigns: list[tuple[str, ...]], ports: list[tuple[str, ...]]
    ) -> dict[Wire, _Net]:
        """Apply the `assigns` and `ports` records. Return the net of each wire that they name."""
        groups = DisjointSet()
        constant_wires = []

        def connect_wire(wire: Wire, path: str, expected_scope: Scope | None) -> str:
            """Join `wire` to `path`, a constant or wire in `expected_scope`; return its name."""
            groups.add(wire)
            if path in CONSTANT_LITERALS:
                constant_wires.append(wire)
                return path
            other = self._find_wire(path)
            if other.scope is not expected_scope:
                raise self._make_stale_error(path)
            groups.add(other)
            groups.merge(wire, other)
            return other.name

        for target_path, source_path in assigns:
            target = self._find_wire(target_path)
            source = connect_wire(target, source_path, target.scope)
            if source in CONSTANT_LITERALS:
                target.scope.assigns.append((target.name, source))
            else:
                self._add_assign(target, Wire(target.scope, source))
        for path, direction, outer_path in ports:
            inner = self._find_wire(path)
            parent = inner.scope.parent
            if parent is None:
                raise self._make_stale_error(path)
            outer = None if outer_path == UNCONNECTED else connect_wire(inner, outer_path, parent)
            inner.scope.ports[inner.name] = Port(direction, outer)
        nets_by_root: dict[Wire, _Net] = defaultdict(lambda: _Net([]))
        nets = {wire: nets_by_root[groups[wire]] for wire in groups}
        for wire, net in nets.items():
            net.wires.append(wire)
        for wire in constant_wires:
            nets[wire].is_constant = True
        return nets

    def is_connected(self, terminal: Terminal) -> bool:
        """Return whether a net already has `terminal`."""
        component, pin = terminal
        return pin in (self.cells[component].connections if component else self.connected_ports)

    def connect_net(self, name: str, terminals: list[Terminal]) -> _Net | None:
        """Connect the `terminals` of the DEF's net `name`. Return None if it has no parasitics."""
        if name == "MUSTJOIN" or not terminals:  # MUSTJOIN only constrains the routing of one pin.
            return None
        if name in self.circuit.constants:
            for component, pin in terminals:
                if component:
                    self.cells[component].connections[pin] = CONSTANT_LITERALS[
                        self.circuit.constants[name]
                    ]
            return None
        net = self._register_net(name, terminals)
        for terminal in dict.fromkeys(terminals):
            component, pin = terminal
            if self.is_connected(terminal):
                raise self._make_error(f"( {component or 'PIN'} {pin} ) is on two nets")
            if component is None:
                self._connect_port(net, pin)
                continue
            cell, scope = self.cells[component], self.cell_scopes[component]
            wire = self.pin_wires.get((cell.path, pin))
            is_recorded = wire and wire.scope is scope and self.nets.get(wire) is net
            cell.connections[pin] = (
                wire.name if wire and is_recorded else self._extend_net(net, scope)
            )
        if name in self.circuit.tie_nets and not net.is_constant:
            self._check_driver(name, terminals)
        return None if net.is_constant else net

    def _check_driver(self, name: str, terminals: list[Terminal]) -> None:
        """Raise ChipplaceError if the `terminals` of the `USE TIEOFF` net `name` are all loads."""
        directions = {self.cells[c].master.pins[pin][2] for c, pin in terminals if c}
        ports = {self.circuit.port_directions[pin] for c, pin in terminals if c is None}
        if directions == {PinDirection.INPUT} and ports <= {"output"}:
            raise self._make_error(
                f"the net {name!r} has USE TIEOFF, but no driver and no `#chipplace:` comment "
                "that gives its value. Write USE GROUND or USE POWER"
            )

    def _register_net(self, name: str, terminals: list[Terminal]) -> _Net:
        """Return the net for the DEF's net `name` on `terminals`. Each can be registered once."""
        wire = self._find_wire(self._translate(name))
        is_port = wire.scope is self.top and wire.name in self.top.ports
        if is_port and wire not in (self.port_wires[p] for c, p in terminals if c is None):
            wire = self._make_wire(self.top, self._generate_name())  # That name is another net's.
        net = self.nets.setdefault(wire, _Net([wire]))
        if net.name == name:
            raise self._make_error(f"two nets are named {name!r}")
        if net.name is not None:
            raise self._make_stale_error(name)
        net.name = name
        net.wires.insert(0, net.wires.pop(net.wires.index(wire)))
        return net

    def _connect_port(self, net: _Net, port: str) -> None:
        """Connect the IO pin `port` to `net`, by an assign if it is not yet part of it."""
        wire = self.port_wires[port]
        self.connected_ports.add(port)
        if wire not in self.nets:
            self._add_assign(wire, Wire(self.top, self._extend_net(net, self.top)))
            self.nets[wire] = net
            net.add_wire(*wire)
        elif self.nets[wire] is not net:
            raise self._make_stale_error(port)

    def _generate_name(self) -> str:
        """Return a new wire name with `GENERATED_PREFIX`."""
        self.generated_count += 1
        return f"{GENERATED_PREFIX}{self.generated_count}"

    def _extend_net(self, net: _Net, scope: Scope) -> str:
        """Return the name of a wire of `net` in `scope`, adding the ports that this needs."""
        if scope in net.wire_by_scope:
            return net.wire_by_scope[scope]
        name = self._generate_name()
        top_scope = net.get_top_scope()
        while top_scope.parent and not scope.prefix.startswith(top_scope.prefix):
            inner_name = net.wire_by_scope[top_scope]
            if inner_name != name:
                self._add_assign(Wire(top_scope, name), Wire(top_scope, inner_name))
                net.add_wire(top_scope, name)
            top_scope.ports[name] = Port("inout", name)
            top_scope = top_scope.parent
            net.add_wire(top_scope, name)
        if scope.parent and scope not in net.wire_by_scope:
            scope.ports[name] = Port("inout", self._extend_net(net, scope.parent))
            net.add_wire(scope, name)
        return net.wire_by_scope[scope]

    def name_parasitics(self, net: _Net) -> tuple[list[str], list[str]]:
        """Return the entries of `net` in `timed_net_names` and `saved_net_names`."""
        # Wires that assigns have merged are one net in OpenSTA. The DEF's name is preferred.
        wires = {self._find_root_wire(net.wires[0]): net.wires[0]}
        timed_wires = [wires.setdefault(wire, wire) for wire in self._list_parasitic_wires(net)]
        saved_wires = [
            wire for wire in wires.values() if not wire.name.startswith(GENERATED_PREFIX)
        ]
        return (
            [self._avoid_instance_name(wire).path for wire in dict.fromkeys(timed_wires)],
            [wire.path for wire in saved_wires],
        )

    def _avoid_instance_name(self, wire: Wire) -> Wire:
        """Return `wire`, or an alias if SPEF would take its nodes for pins of an instance."""
        if wire.name not in wire.scope.cells and wire.name not in wire.scope.children:
            return wire
        alias = self._make_wire(wire.scope, self._generate_name())
        self._add_assign(alias, wire)
        return alias

    def _list_parasitic_wires(self, net: _Net) -> Iterator[Wire]:
        """Yield the wires under which OpenSTA may look for the parasitics of `net`.

        It takes the first by name of the wires that no port connects to the level above. A net
        that passes through a module has several. For a net that an IO pin drives, version 2.0.17
        takes that pin's wire. Under any other name, OpenSTA silently ignores the parasitics.
        """
        if len(net.wires) == 1:
            yield net.wires[0]
            return
        ports = [(wire, wire.scope.ports.get(wire.name)) for wire in net.wires]
        inner_wires = {self._find_root_wire(w) for w, port in ports if port and port.outer_wire}
        outer_wires = set(map(self._find_root_wire, net.wires)) - inner_wires
        yield min(outer_wires, key=lambda wire: wire.path)
        for wire, port in ports:
            if wire.scope is self.top and port and port.direction != "output":
                yield self._find_root_wire(wire)

    def _make_error(self, cause: str) -> ChipplaceError:
        """Return an error that names the design's file and the `cause`."""
        return ChipplaceError(f"{self.circuit.path} cannot be timed: {cause}")

    def _make_stale_error(self, name: str) -> ChipplaceError:
        """Return the error for a net or wire `name` that contradicts the hierarchy records."""
        return self._make_error(
            f"{name!r} contradicts another net or the `#chipplace:` comments. "
            "If the nets were edited, delete those comments"
        )


def _respell_name(name: str) -> str:
    """Return one level's `name`, which may be escaped in any way, in OpenSTA's spelling."""
    return escape_for_opensta(unescape_name(name))
