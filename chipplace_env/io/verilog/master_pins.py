"""Resolution of the ports of Verilog leaf instances to LEF pins."""

from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from ...core.hierarchical_names import split_bus_bit
from ...core.library import Library
from ..liberty import LibertyCell, merge_cells, read_liberty
from .module_reader import Instance, Module, NetlistError


class MasterPorts:
    """Resolves the ports of masters. LEF lists the bits of a bus, but not their order.

    Args:
        library: the LEF masters.
        modules: the Verilog's modules. One that declares a master gives its port and bus order.
        liberty: files that give the bus order of other masters. They are read only if needed.

    Attributes:
        assumed_buses: each (master, bus) that no file declares. Its bits are taken as descending.
    """

    def __init__(
        self, library: Library, modules: Mapping[str, Module], liberty: Sequence[Path]
    ) -> None:
        self.library = library
        self._modules = modules
        self._liberty = liberty
        self.assumed_buses: list[tuple[str, str]] = []
        self._find_cached_pins = cache(self._find_pins)

    def get_pins(self, instance: Instance, port: str | int) -> list[str | None]:
        """Return the LEF pin of each bit of `port` of `instance`, from left to right.

        `port` is a name or a position. The list is empty for a supply, and has None for a declared
        bit that the LEF lacks.
        """
        master_name = instance.module_name
        pins = self._find_cached_pins(master_name, port)
        if pins is not None:
            return pins
        if isinstance(port, str):
            raise NetlistError(instance.node, f"master {master_name!r} has no pin {port!r}")
        if stub := self._modules.get(master_name):
            port_name = stub.get_port_name(port, instance.node)  # Raises if there are too few.
            raise NetlistError(instance.node, f"master {master_name!r} has no pin {port_name!r}")
        raise NetlistError(
            instance.node,
            f"no module declares the port at position {port} of master {master_name!r}: "
            "use named port connections",
        )

    @cached_property
    def _liberty_cells(self) -> dict[str, LibertyCell]:
        """The Liberty cells that the Verilog instantiates, by name."""
        cell_names = {
            instance.module_name
            for module in self._modules.values()
            for instance in module.instances.values()
        }
        return merge_cells(read_liberty(path, cell_names) for path in self._liberty)

    def _find_pins(self, master_name: str, port: str | int) -> list[str | None] | None:
        """Return the pins as `get_pins` does, or None if `master_name` has no such `port`."""
        master = self.library.masters[master_name]
        stub = self._modules.get(master_name)
        if isinstance(port, int):
            if stub is None or port >= len(stub.ports):
                return None
            port = stub.ports[port]
        if scalar_pin := master.find_pin(port):
            return [] if scalar_pin in master.supply_pins else [scalar_pin]
        bus_bits = ((*split_bus_bit(name), pin) for name, pin in master.normalized_pins.items())
        bits = {index: pin for bus, index, pin in bus_bits if bus == port and index is not None}
        if not bits:  # Well and bias pins are often in the Liberty only.
            cell = self._liberty_cells.get(master_name)
            return [] if cell and port in cell.supply_pins else None
        indices = stub.wires[port].indices if stub and port in stub.wires else None
        if indices is None and len(bits) > 1:
            cell = self._liberty_cells.get(master_name)
            indices = cell.buses.get(port) if cell else None
            if indices is None:
                self.assumed_buses.append((master_name, port))
        return [bits.get(index) for index in indices or sorted(bits, reverse=True)]
