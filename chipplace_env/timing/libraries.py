"""Matching a design's masters and pins with Liberty cells, whatever the order of the files."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..core.circuit import CONSTANT_LITERALS, Circuit
from ..core.errors import ChipplaceError
from ..core.hierarchical_names import normalize_pin_name, split_bus_bit
from ..core.library import Master
from ..core.netlist import PinDirection
from ..core.timing_setup import TimingSetup
from ..io.liberty import LibertyCell, LibertyFile, merge_cells, parse_liberty, read_liberty
from .hierarchy import GENERATED_PREFIX, Cell, escape_for_opensta

_MAX_LISTED_MASTERS = 10  # in an error message
_LIBERTY_DIRECTIONS = {PinDirection.INPUT: "input", PinDirection.OUTPUT: "output"}
# OpenSTA rejects a library that lacks one of these. No path through a black box uses them.
_STUB_THRESHOLDS = {"input": 50, "output": 50, "slew_lower": 20, "slew_upper": 80}


class PortBit(NamedTuple):
    """A pin of a Liberty cell: OpenSTA's `name` for it, and its `position` in its `port`."""

    name: str
    port: str
    position: int = 0
    width: int = 1


class CellModel(NamedTuple):
    """The Liberty cell of a master, and its pins by their LEF names, without the supplies."""

    cell_name: str
    pins: dict[str, PortBit]


class TimingLibraries(NamedTuple):
    """The Liberty inputs of OpenSTA for one design.

    Attributes:
        files: in the order to read them. OpenSTA takes the SDC's units, the default operating
            conditions and the IO pins' thresholds from the first, which has most standard cells.
        stub_text: a library of the black boxes and of the physical-only masters that lack a cell.
        models: the Liberty cell and pins of each master, by its name.
        unit_conflicts: for each quantity whose unit differs among the standard cells' libraries,
            the names of those files.
        mismatch: why the masters cannot be timed with these files, or None.
    """

    files: list[LibertyFile]
    stub_text: str
    models: dict[str, CellModel]
    unit_conflicts: dict[str, str]
    mismatch: str | None


def match_libraries(setup: TimingSetup, circuit: Circuit, cells: Iterable[Cell]) -> TimingLibraries:
    """Find the models of the `cells` of `circuit` in the Liberty files of `setup`."""
    masters = {master.name: master for master in circuit.masters.values()}
    modeled_names = masters.keys() - setup.black_boxes
    files = [read_liberty(path, modeled_names) for path in setup.liberty]
    files, unit_conflicts = _sort_files(files, circuit.masters.values())
    liberty_cells = merge_cells(files)
    _check_assumed_buses(circuit, liberty_cells)

    signal_pins: dict[str, set[str]] = defaultdict(set)
    for cell in cells:
        connections = cell.connections.items()
        signal_pins[cell.master.name].update(
            p for p, wire in connections if wire not in CONSTANT_LITERALS
        )
    # A black box gets another name, as a Liberty file may define its own.
    stub_names = {
        name: GENERATED_PREFIX + name if name in setup.black_boxes else name
        for name in sorted(masters.keys() - liberty_cells.keys())
    }
    stub_text = _format_stub_library({new: masters[name] for name, new in stub_names.items()})
    stub_cells = parse_liberty(Path(), stub_text, set(stub_names.values())).cells
    models = {}
    missing_masters = []
    mismatch = None
    for name, master in masters.items():
        cell_name = stub_names.get(name, name)
        liberty_cell = liberty_cells.get(name) or stub_cells[cell_name]
        models[name] = CellModel(cell_name, _match_pins(master, liberty_cell))
        needed_pins = signal_pins[name] - master.supply_pins - liberty_cell.supply_pins
        if not needed_pins or master.is_physical_only or name in setup.black_boxes:
            continue
        if name in stub_names:
            missing_masters.append(name)
        elif missing_pins := needed_pins - models[name].pins.keys():
            mismatch = (
                f"{liberty_cell.path}: the cell {name!r} has no pin {min(missing_pins)!r}, "
                "which the LEF has and the netlist connects"
            )
    if missing_masters:
        listed_masters = ", ".join(sorted(missing_masters)[:_MAX_LISTED_MASTERS])
        mismatch = (
            f"no file in `liberty` defines {listed_masters}: is a Liberty file missing? "
            f"To time the design without it, give --black-box {min(missing_masters)} "
            "(`black_box` in Python)"
        )
    return TimingLibraries(files, stub_text, models, unit_conflicts, mismatch)


def _sort_files(
    files: list[LibertyFile], instance_masters: Iterable[Master]
) -> tuple[list[LibertyFile], dict[str, str]]:
    """Order and deduplicate `files` by how many of the `instance_masters` each defines.

    Returns:
        The `files` and `unit_conflicts` of `TimingLibraries`.
    """
    counts = Counter(
        (master.name, master.class_keywords[0] == "CORE") for master in instance_masters
    )

    def count_instances(file: LibertyFile, is_standard_cell: bool) -> int:
        """Count the instances that `file` defines, of the class that `is_standard_cell` selects."""
        return sum(counts[name, is_standard_cell] for name in file.cells)

    files = sorted(
        {file.digest: file for file in files}.values(),
        key=lambda file: (-count_instances(file, True), -count_instances(file, False), file.digest),
    )
    deciding_files = [file for file in files if count_instances(file, True)]
    deciding_files = deciding_files or [file for file in files if file.cells]
    unit_conflicts = {}
    for quantity in sorted({quantity for file in deciding_files for quantity in file.units}):
        names = {f.units[quantity]: f.path.name for f in deciding_files if quantity in f.units}
        if len(names) > 1:
            unit_conflicts[quantity] = " and ".join(names.values())
    return files, unit_conflicts


def _check_assumed_buses(circuit: Circuit, liberty_cells: Mapping[str, LibertyCell]) -> None:
    """Raise ChipplaceError if `liberty_cells` contradict a bus order that `circuit` assumed."""
    for master, bus in circuit.assumed_buses:
        cell = liberty_cells.get(master)
        if cell and (indices := cell.buses.get(bus)) and indices[0] < indices[-1]:
            raise ChipplaceError(
                f"{cell.path} declares the bus {bus} of {master} as [{indices[0]}:{indices[-1]}], "
                "but it was loaded in reverse: give `liberty` when loading the Verilog"
            )


def _match_pins(master: Master, cell: LibertyCell) -> dict[str, PortBit]:
    """Return the pin of the Liberty `cell` for each LEF pin of `master` that has one."""
    pins = {}
    for pin in master.pins:
        name = normalize_pin_name(pin)
        bus, index = split_bus_bit(name)
        indices = cell.buses.get(bus, range(0))
        if index is not None and index in indices:
            port = escape_for_opensta(bus)
            pins[pin] = PortBit(f"{port}[{index}]", port, indices.index(index), len(indices))
        elif name in cell.pins:
            port = escape_for_opensta(cell.pins[name])
            pins[pin] = PortBit(port, port)
    return pins


def _format_stub_library(masters: Mapping[str, Master]) -> str:
    """Return a Liberty library of the `masters`, by cell name, with no arcs and no capacitance."""
    types = {}
    cell_lines = []
    for cell_name, master in masters.items():
        port_directions = {}
        bus_indices = defaultdict[str, list[int]](list)
        for pin in (pin for pin in master.pins if pin not in master.supply_pins):
            name, index = split_bus_bit(normalize_pin_name(pin))
            port_directions[name] = _LIBERTY_DIRECTIONS.get(master.pins[pin][2], "inout")
            bus_indices[name] += [] if index is None else [index]
        cell_lines.append(f'cell ("{cell_name}") {{')
        for name, direction in port_directions.items():
            header = f'pin ("{name}") {{'
            if indices := bus_indices[name]:
                high, low = max(indices), min(indices)
                type_name = f"bits_{high}_{low}"
                types[type_name] = f"bit_from : {high}; bit_to : {low};"
                header = f'bus ("{name}") {{ bus_type : "{type_name}";'
            cell_lines.append(f"{header} direction : {direction}; capacitance : 0; }}")
        cell_lines.append("}")
    thresholds = [
        f"{name}_threshold_pct_{edge} : {percent};"
        for name, percent in _STUB_THRESHOLDS.items()
        for edge in ("rise", "fall")
    ]
    type_groups = [f'type ("{name}") {{ {bounds} }}' for name, bounds in types.items()]
    header = f"library ({GENERATED_PREFIX}black_boxes) {{\ndelay_model : table_lookup;"
    return "\n".join([header, *thresholds, *type_groups, *cell_lines, "}\n"])
