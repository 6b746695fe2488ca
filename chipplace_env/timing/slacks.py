"""The slacks of a routed placement, from OpenSTA's report. Times are in nanoseconds."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.design import Design
from ..core.errors import ChipplaceError
from ..core.geometry import Array
from ..core.hierarchical_names import split_path
from ..core.memoization import cache_on_instance
from ..routing.global_router import Routes
from .opensta import PATH_COUNT, TIMEOUT_SECONDS, Report, TimingInputs, prepare_inputs, run_opensta
from .spef_writer import format_spef

_NANOSECONDS_PER_SECOND = 1e9
_PIN_UNITS_PER_SI_UNIT = (1e9, 1e-3, 1e15)  # nanoseconds, kilohms and femtofarads
_UNCONSTRAINED_SLACK = 1e9  # OpenSTA gives a finite but larger slack where no path is constrained.


class PinTimes(NamedTuple):
    """The timing data of each pin of a design, as arrays (pins,).

    Attributes:
        slack: infinite for a pin on no constrained data path.
        is_endpoint: whether timing paths end at the pin.
        drive_resistance: of a driver, in kilohms.
        load_capacitance: of the pins that it drives, in femtofarads; negative if it is no driver.
    """

    slack: Array
    is_endpoint: Array
    drive_resistance: Array
    load_capacitance: Array


class Slacks(NamedTuple):
    """The setup slacks of a design.

    Attributes:
        worst: the worst slack, which is positive if timing is met.
        total: the total negative slack (TNS).
        paths: the slack and the pin indices, from the startpoint, of each of the worst paths.
        pins: the data of every pin, if it was requested.
        clock_period: of the fastest clock, or None if there is no clock.
    """

    worst: float
    total: float
    paths: list[tuple[float, Array]]
    pins: PinTimes | None
    clock_period: float | None


class TimingCheck(NamedTuple):
    """The result of timing a design without wires, to validate its inputs.

    Attributes:
        opensta_version: as OpenSTA reports it.
        sourced_files: the files that the SDC sources.
        slacks: with no parasitics.
    """

    opensta_version: str
    sourced_files: list[Path]
    slacks: Slacks


@cache_on_instance
def check_timing(design: Design) -> TimingCheck:
    """Raise any error in the timing inputs of `design`, which needs no placement. It runs once."""
    inputs = prepare_inputs(design)
    report = run_opensta(inputs, None, False, TIMEOUT_SECONDS)
    sourced_files = [Path(path) for (path,) in report["source"]]
    return TimingCheck(report["version"][0][0], sourced_files, _read_slacks(inputs, report))


def time_routes(
    routes: Routes,
    every_pin: bool = False,
    timeout_seconds: float = TIMEOUT_SECONDS,
    wire_scale: float = 1.0,
) -> Slacks:
    """Time `routes` with OpenSTA.

    Args:
        routes: the routes of a design that has timing inputs.
        every_pin: whether to fill `Slacks.pins`.
        timeout_seconds: the time after which OpenSTA is killed.
        wire_scale: multiplies the wires' resistance and capacitance.
    """
    inputs = prepare_inputs(routes.placement.design)
    wire_rc = wire_scale * inputs.setup.resistance, wire_scale * inputs.setup.capacitance
    has_wires = any(inputs.spef_names.net_indices)  # OpenSTA rejects a SPEF with no nets.
    spef = format_spef(routes, inputs.spef_names, *wire_rc) if has_wires else None
    return _read_slacks(inputs, run_opensta(inputs, spef, every_pin, timeout_seconds))


def _read_slacks(inputs: TimingInputs, report: Report) -> Slacks:
    """Return the slacks in `report`, for the design of `inputs`."""
    worst, total = (_NANOSECONDS_PER_SECOND * float(seconds) for seconds in report["slack"][0])
    if not report["path"] or not abs(worst) < _UNCONSTRAINED_SLACK:
        raise ChipplaceError(
            f"OpenSTA found no constrained path: check the clocks in {inputs.setup.sdc}"
        )
    index = _PinIndex(inputs)
    paths = []
    for slack, *names in sorted(report["path"], key=lambda path: float(path[0]))[:PATH_COUNT]:
        pins = index.find_pins(reversed(names))
        paths.append((_NANOSECONDS_PER_SECOND * float(slack), pins[pins >= 0]))
    periods = [_NANOSECONDS_PER_SECOND * float(seconds) for (seconds,) in report["period"]]
    # OpenSTA computes in single precision, so a period of 0.8 would show as 0.80000002.
    clock_period = float(f"{min(periods):.6g}") if periods else None
    pin_times = _read_pin_times(index, report) if report["endpoint"] else None
    return Slacks(worst, total, paths, pin_times, clock_period)


class _PinIndex:
    """Maps OpenSTA's pin names to the pin indices of the design of `inputs`."""

    def __init__(self, inputs: TimingInputs) -> None:
        hierarchy, models = inputs.hierarchy, inputs.libraries.models
        self.pin_count = len(hierarchy.terminals)
        self.indices: dict[str, int] = {}
        self.instance_paths = {"", *(cell.path for cell in hierarchy.cells.values())}
        for index, (component, pin) in enumerate(hierarchy.terminals):
            if component is None:
                self.indices[hierarchy.port_names[pin]] = index
                continue
            cell = hierarchy.cells[component]
            if bit := models[cell.master.name].pins.get(pin):
                self.indices[f"{cell.path}/{bit.name}"] = index

    def find_pins(self, names: Iterable[str]) -> Array:
        """Return the pin index of each of `names`; -1 if it is internal or on no routed net."""
        return np.array([self._find_pin(name) for name in names], int)

    def _find_pin(self, name: str) -> int:
        """Return the pin index of `name`, or -1. Its instance must exist."""
        if name not in self.indices and "/".join(split_path(name)[:-1]) not in self.instance_paths:
            raise ChipplaceError(f"OpenSTA reports the pin {name!r}, which matches no component")
        return self.indices.get(name, -1)


def _read_pin_times(index: _PinIndex, report: Report) -> PinTimes:
    """Return the pin and endpoint records of `report`, in the pin order of `index`."""
    # The extra last row takes the pins whose index is -1.
    values = np.tile([np.inf, 0, -1], (index.pin_count + 1, 1))
    si_values = np.array([fields[1:] for fields in report["pin"]], float).reshape(-1, 3)
    pins = index.find_pins(fields[0] for fields in report["pin"])
    values[pins] = si_values * _PIN_UNITS_PER_SI_UNIT
    is_endpoint = np.zeros(index.pin_count + 1, bool)
    is_endpoint[index.find_pins(name for (name,) in report["endpoint"])] = True
    slack, drive_resistance, load = values[:-1].T
    return PinTimes(slack, is_endpoint[:-1], drive_resistance, load)
