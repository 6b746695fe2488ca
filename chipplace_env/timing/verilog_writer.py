"""A hierarchy as the subset of structural Verilog that every version of OpenSTA reads."""

import itertools
from collections.abc import Iterable, Mapping

from ..core.circuit import CONSTANT_LITERALS
from ..core.hierarchical_names import split_bus_bit, unescape_name
from .hierarchy import GENERATED_PREFIX, Cell, Scope
from .libraries import CellModel


def format_verilog(top: Scope, models: Mapping[str, CellModel]) -> tuple[str, str]:
    """Return the Verilog of `top` and its module's name, with each master's cell from `models`."""
    writer = _VerilogWriter(top, models)
    top_name = writer.add_module(top)
    modules = (f"module \\{name} {body}" for (_, body), name in writer.module_names.items())
    return "".join(modules), top_name


class _VerilogWriter:
    """Collects the distinct modules under `top`, with each master's cell from `models`."""

    def __init__(self, top: Scope, models: Mapping[str, CellModel]) -> None:
        self.top = top
        self.models = models
        self.module_names: dict[tuple[str, str], str] = {}  # by the original name and the body
        self.used_names = {model.cell_name for model in models.values()}

    def add_module(self, scope: Scope) -> str:
        """Return the name of the module of `scope`. Instances with equal contents share one."""
        key = scope.module_name, self._format_body(scope)
        if key not in self.module_names:
            name = scope.module_name
            if name in self.used_names or (name == self.top.module_name and scope.parent):
                name = f"{name}_{GENERATED_PREFIX}{len(self.module_names)}"
            self.module_names[key] = name
            self.used_names.add(name)
        return self.module_names[key]

    def _format_body(self, scope: Scope) -> str:
        """Return the module of `scope`, from its port list to `endmodule`."""
        ports = _group_ports(scope)
        floating_indices = itertools.count()

        def format_connection(port: str, wires: Iterable[str | None]) -> str:
            """Return the connection of `port` to `wires`, where None is an unconnected bit."""
            wires = list(wires)
            if not any(wires):
                return f".{_format_name(port)}()"
            bits = [
                _format_wire(scope, wire)
                if wire
                else f"{GENERATED_PREFIX}floating_{next(floating_indices)}"
                for wire in wires
            ]
            return f".{_format_name(port)}({bits[0] if len(bits) == 1 else _join_bits(bits)})"

        def format_instance(module: str, name: str, connections: Iterable[str]) -> str:
            """Return the instance `name` of `module`, with its `connections`."""
            return f"\\{module} {_format_name(name)} ({', '.join(connections)});"

        lines = [f"({', '.join(map(_format_name, ports))});"]
        for name, bits in ports.items():
            direction = next(scope.ports[bit].direction for bit in bits if bit in scope.ports)
            lines.append(_format_declaration(direction, name, scope.buses.get(name)))
        lines += [
            _format_declaration("wire", bus, indices)
            for bus, indices in scope.buses.items()
            if bus not in ports
        ]
        for target, source in scope.assigns:
            lines.append(f"assign {_format_wire(scope, target)} = {_format_wire(scope, source)};")
        for name, child in scope.children.items():
            outer_wires = {bit: port.outer_wire for bit, port in child.ports.items()}
            connections = [
                format_connection(port, map(outer_wires.get, bits))
                for port, bits in _group_ports(child).items()
            ]
            lines.append(format_instance(self.add_module(child), name, connections))
        for name, cell in scope.cells.items():
            model = self.models[cell.master.name]
            connections = list(itertools.starmap(format_connection, _group_pins(cell, model)))
            lines.append(format_instance(model.cell_name, name, connections))
        return "\n".join([*lines, "endmodule\n"])


def _group_ports(scope: Scope) -> dict[str, list[str]]:
    """Return the bits of each port of `scope`, from left to right."""
    ports = {}
    for wire in scope.ports:
        name = scope.get_declared_name(wire)
        bus, index = split_bus_bit(name)
        if index is None:
            ports[name] = [wire]
        elif bus not in ports:
            ports[bus] = [f"{bus}[{index}]" for index in scope.buses[bus]]
    return ports


def _group_pins(cell: Cell, model: CellModel) -> Iterable[tuple[str, list[str | None]]]:
    """Return each connected port of `cell`, and the wires on its bits in the order of `model`."""
    ports: dict[str, list[str | None]] = {}
    for pin, wire in cell.connections.items():
        if bit := model.pins.get(pin):
            ports.setdefault(bit.port, [None] * bit.width)[bit.position] = wire
    return ports.items()


def _join_bits(bits: list[str]) -> str:
    """Return the concatenation of `bits`."""
    return "{" + ", ".join(bits) + "}"


def _format_declaration(keyword: str, name: str, indices: range | None) -> str:
    """Return the `keyword` declaration of `name`: a bus with `indices`, or a scalar for None."""
    bounds = "" if indices is None else f"[{indices[0]}:{indices[-1]}] "
    return f"{keyword} {bounds}{_format_name(name)};"


def _format_name(name: str) -> str:
    """Return `name` as an escaped identifier, which is never parsed as a keyword."""
    return f"\\{unescape_name(name)} "


def _format_wire(scope: Scope, wire: str) -> str:
    """Return a reference to `wire`, which is a constant or a wire of `scope`."""
    if wire in CONSTANT_LITERALS:
        return wire
    bus, index = split_bus_bit(scope.get_declared_name(wire))
    return _format_name(bus) + ("" if index is None else f"[{index}]")
