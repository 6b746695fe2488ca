"""The data of a LEF/DEF or Verilog design that its Netlist and Floorplan do not hold."""

from dataclasses import dataclass

from .circuit import Circuit
from .geometry import Array
from .library import Library, Master, Shape
from .technology import Technology


@dataclass(frozen=True, eq=False, repr=False)
class LibraryData:
    """What routing, timing and the rules for fixed macros need of a design's LEF and DEF.

    Lengths are microns.

    Attributes:
        technology: the routing layers, their tracks and the LEF library.
        circuit: the logical netlist, with each component's master.
        routing_blockages: the layer blockages that belong to no component.
        attached_blockage_bounds: the (4,) bounding box of each blockage that belongs to a
            component, at the component's input position.
    """

    technology: Technology
    circuit: Circuit
    routing_blockages: tuple[Shape, ...] = ()
    attached_blockage_bounds: tuple[Array, ...] = ()

    @property
    def library(self) -> Library:
        """The LEF library."""
        return self.technology.library

    @property
    def masters(self) -> dict[str, Master]:
        """The master of each component, by the component's name."""
        return self.circuit.masters
