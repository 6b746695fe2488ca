"""Global routing of a placement, followed by timing analysis if its design has timing inputs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.design import Placement
from ..core.errors import ChipplaceError, StrPath, check_non_negative, check_type
from ..core.io_pin_placement import ensure_io_pins_placed
from ..designs.load_options import parse_wire_rc
from ..io.files import check_not_input, write_text
from ..routing.global_router import Routes, route_nets
from ..timing.opensta import TIMEOUT_SECONDS
from ..timing.slacks import Slacks, time_routes
from ..timing.spef_writer import format_spef, name_spef_nodes


@dataclass(frozen=True, eq=False, repr=False)
class Routed:
    """The routing result that `route` returns.

    Attributes:
        routes: the global routes.
        slacks: the timing result, or None if the design has no timing inputs.
    """

    routes: Routes
    slacks: Slacks | None

    def figures(self) -> dict[str, float]:
        """Return the metrics `routed_wirelength`, in the design's units, and `overflow`, in tracks.

        A timed design also has `wns`, `tns`, `worst_slack` and, if the SDC has a clock, the
        shortest `clock_period`, all in nanoseconds.
        """
        metrics = {
            "routed_wirelength": self.routes.routed_wirelength,
            "overflow": self.routes.overflow,
        }
        if slacks := self.slacks:
            metrics |= {
                "wns": min(slacks.worst, 0.0),
                "tns": slacks.total,
                "worst_slack": slacks.worst,
            }
            if slacks.clock_period is not None:
                metrics["clock_period"] = slacks.clock_period
        return metrics

    def save_spef(self, path: StrPath, wire_rc: Any = None) -> None:
        """Write the parasitics of the routes as SPEF.

        Args:
            path: the output file. It must not be one that the design was read from.
            wire_rc: the wire resistance and capacitance, in kilohms and femtofarads per micron.
                The default is the pair that the design was loaded with.

        Raises:
            ChipplaceError: if `wire_rc` is None and the design was loaded without it.
        """
        design = self.routes.placement.design
        path = Path(path).expanduser()
        if wire_rc is None:
            if design.timing is None:
                raise ChipplaceError(
                    "parasitics need wire_rc, in kilohms and femtofarads per micron: got None, "
                    f"and {design.name} was loaded without it"
                )
            wire_rc = design.timing.resistance, design.timing.capacitance
        check_not_input(path, design.provenance.files)
        names = name_spef_nodes(design)
        resistance, capacitance = parse_wire_rc(wire_rc)
        write_text(path, format_spef(self.routes, names, resistance, capacitance))


def route(placement: Placement, time_limit: float = TIMEOUT_SECONDS) -> Routed:
    """Route a placement globally, and time it if its design has `liberty`, `sdc` and `wire_rc`.

    Args:
        placement: must have a position for every macro and cell.
        time_limit: the timeout of OpenSTA, in seconds.

    Raises:
        ChipplaceError: if a node has no position, or OpenSTA fails or times out.
    """
    design = check_type("placement", placement, Placement).design
    timeout_seconds = check_non_negative("time_limit", time_limit)
    routes = route_nets(ensure_io_pins_placed(placement))
    slacks = time_routes(routes, timeout_seconds=timeout_seconds) if design.timing else None
    return Routed(routes, slacks)
