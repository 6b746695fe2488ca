"""Reader for DEF designs. Lengths in the result are microns."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core.circuit import Circuit
from ...core.design import Design
from ...core.errors import ChipplaceError
from ...core.floorplan import Region
from ...core.geometry import Array
from ...core.hierarchical_names import STANDARD_SYNTAX, unescape_name
from ...core.library import Library, Master, Shape
from ...core.library_data import LibraryData
from ...core.netlist import Kind, PinDirection
from ...core.technology import Technology
from ..design_builder import DesignBuilder
from ..files import strip_compression_suffix
from ..parsing.line_reader import (
    RecordError,
    add_path_to_errors,
    parse_non_negative,
    parse_number,
    parse_orientation,
)
from ..reader_options import ReaderOptions
from .def_floorplan import DefFloorplanReader
from .def_nets import NetReader
from .def_pins import read_pin_geometry
from .def_rules import Components, build_floorplan
from .def_text import DefRoundTripData, DefText, Span, find_clause, find_status_clause
from .hierarchy_records import read_hierarchy_records
from .lef_reader import read_library
from .master_roles import classify_master

_HEADER_KEYWORDS = ("DESIGN", "DIVIDERCHAR", "BUSBITCHARS", "UNITS")
# An input of the chip drives its net, as the output of a component does.
_PORT_DIRECTIONS = {
    "input": PinDirection.OUTPUT,
    "output": PinDirection.INPUT,
    "inout": PinDirection.INOUT,
}
# Floorplanning positions these components, so they are fixed even if their status is PLACED.
_FIXED_ROLES = ("cover", "pad", "area pad", "tap")
_SUPPLY_CLAUSE = re.compile(r"\+\s*(USE\s+(POWER|GROUND)|SPECIAL)", re.IGNORECASE)


def read_design(path: Path, options: ReaderOptions) -> Design:
    """Read the DEF at `path` with `options.lef`. `terminals="free"` makes FIXED macros movable."""
    if not options.lef:
        raise ChipplaceError(f"{path}: a DEF design needs its LEF files, but `lef` is empty")
    reader = DefReader(DefText(path), read_library(options.lef), options.terminals == "free")
    return reader.read_design(options.lef)


class DefReader:
    """Converts the statements of one DEF to a `Design`.

    Args:
        text: the DEF.
        library: the LEF masters, sites and layers.
        free_macros: whether FIXED macros become movable.

    Attributes:
        master_roles: by master name, the result of `classify_master`.
        masters: by component.
        status_spans, halo_spans, unplaced_pin_offsets: as in `DefRoundTripData`.
        halos: by macro, its left, bottom, right and top halo in microns.
        pads: the components whose role is "pad".
        omitted_roles: the role of each component that is not a node of the design.
        ports: by IO pin, its node index or None, and its direction as a pin of its net.
        port_directions, top, syntax: as in `Circuit`.
        supply_ports: the IO pins that are power, ground or SPECIAL.
        port_shapes: the shapes of the placed signal IO pins, in die coordinates and microns.
        statements: by keyword or section, the offset in `text` and the text of each statement.
    """

    def __init__(self, text: DefText, library: Library, free_macros: bool = False) -> None:
        self.text = text
        self.library = library
        self.free_macros = free_macros
        self.builder = DesignBuilder(strip_compression_suffix(text.path).stem)
        self.diagnostics = self.builder.diagnostics
        self.floorplan_reader = DefFloorplanReader(text, library, self.diagnostics)
        has_core_master = any(
            master.class_keywords[0] == "CORE" for master in library.masters.values()
        )
        self.has_row_height = bool(library.sites) or has_core_master
        self.master_roles: dict[str, str] = {}
        self.masters: dict[str, Master] = {}
        self.status_spans: dict[str, Span] = {}
        self.halo_spans: dict[str, Span] = {}
        self.halos: dict[str, Any] = {}
        self.pads: list[str] = []
        self.omitted_roles: dict[str, str] = {}
        self.ports: dict[str, tuple[int | None, PinDirection]] = {}
        self.port_directions: dict[str, str] = {}
        self.supply_ports: set[str] = set()
        self.port_shapes: list[Shape] = []
        self.unplaced_pin_offsets: dict[str, Array] = {}
        self.net_reader = NetReader(self.builder, self.masters, self.omitted_roles, self.ports)
        self.top = "top"
        self.syntax = STANDARD_SYNTAX
        self.statements: dict[str, list[tuple[int, str]]] = defaultdict(list)

    def parse_statements(self) -> None:
        """Read all statements in dependency order, regardless of their order in the file."""
        floorplan_reader, cursor = self.floorplan_reader, self.text.cursor
        handlers: dict[str, Callable[[str], None]] = {
            "DESIGN": self._read_design_name,
            "DIVIDERCHAR": self._read_divider,
            "BUSBITCHARS": self._read_bus_brackets,
            "UNITS": floorplan_reader.read_units,
            "DIEAREA": floorplan_reader.read_die_area,
            "ROW": floorplan_reader.read_row,
            "TRACKS": floorplan_reader.read_tracks,
            "BLOCKAGES": floorplan_reader.read_blockage,
            "REGIONS": floorplan_reader.read_region,
            "GROUPS": floorplan_reader.read_group,
            "COMPONENTS": self._read_component,
            "PINS": self._read_io_pin,
            "NETS": self.net_reader.read_net,
        }
        with cursor.locate_errors():
            for keyword, statement in self.text.iterate_statements():
                self.statements[keyword].append((cursor.position, statement))
            for keyword, handler in handlers.items():
                for offset, statement in self.statements[keyword]:
                    cursor.position = offset
                    if not floorplan_reader.units and keyword not in _HEADER_KEYWORDS:
                        raise RecordError("UNITS DISTANCE MICRONS is missing")
                    handler(statement)
            self.net_reader.read_remaining_nets(self.text)

    def resolve_regions(self) -> tuple[Region, ...]:
        """Return the regions with their members. Call `parse_statements` first."""
        with self.text.cursor.locate_errors():
            self.floorplan_reader.compute_canvas()  # Raises if DIEAREA is missing.
            return self.floorplan_reader.resolve_regions(self.masters)

    def read_design(
        self, input_files: Sequence[Path], assumed_buses: tuple[tuple[str, str], ...] = ()
    ) -> Design:
        """Parse the DEF and return its design.

        Args:
            input_files: the files besides the DEF to list in the design's provenance.
            assumed_buses: as in `Circuit`.
        """
        floorplan_reader = self.floorplan_reader
        self.parse_statements()
        self.statements.clear()
        regions = self.resolve_regions()
        assert floorplan_reader.die_outline is not None
        die_origin = floorplan_reader.die_outline.min(axis=0)
        technology = Technology(
            self.library, floorplan_reader.tracks, die_origin, floorplan_reader.units
        )
        self._record_diagnostics(technology)
        components = Components(self.builder, self.masters, self.halos, self.pads, self.port_shapes)
        with add_path_to_errors(self.text.path):
            floorplan = build_floorplan(floorplan_reader, components, technology)
            design = self.builder.build(
                replace(floorplan, regions=regions),
                files=(self.text.path, *input_files),
                source=self._build_round_trip_data(technology),
                ignored=frozenset(self.omitted_roles),
            )
        return design.with_provenance(
            library_data=self._build_library_data(technology, assumed_buses)
        )

    def _build_library_data(
        self, technology: Technology, assumed_buses: tuple[tuple[str, str], ...]
    ) -> LibraryData:
        """Return the design's `library_data`, with `technology` and `assumed_buses`."""
        circuit = Circuit(
            self.text.path,
            self.top,
            self.masters,
            self.net_reader.pin_names,
            self.port_directions,
            dict(self.net_reader.extra_terminals),
            self.net_reader.constants,
            self.net_reader.tie_nets,
            read_hierarchy_records(self.text.path, self.text.text),
            self.syntax,
            assumed_buses,
        )
        return LibraryData(
            technology,
            circuit,
            tuple(self.floorplan_reader.routing_blockages),
            tuple(self.floorplan_reader.attached_blockage_bounds),
        )

    def _build_round_trip_data(self, technology: Technology) -> DefRoundTripData:
        """Return the design's `provenance.source`, with `technology`."""
        return DefRoundTripData(
            self.text.text,
            technology,
            self.status_spans,
            self.halo_spans,
            dict(self.floorplan_reader.attached_blockage_spans),
            self.unplaced_pin_offsets,
            fillers=[name for name, role in self.omitted_roles.items() if role == "filler"],
        )

    def _record_diagnostics(self, technology: Technology) -> None:
        """Record the reader's assumptions, and the data missing from the DEF and `technology`."""
        diagnostics = self.diagnostics
        diagnostics.compare_counts(
            self.text.path, self.text.declared_counts, self.text.record_counts
        )
        canvas_source = "rows' bounding box" if self.floorplan_reader.rows else "die area"
        diagnostics.record_note(f"lengths are in microns; the canvas is the {canvas_source}")
        self._record_netlist_diagnostics()
        lef_names = self.library.file_names
        if sites := self.floorplan_reader.unknown_sites:
            diagnostics.record_missing(
                f"{lef_names}: no SITE {min(sites)}, so the row height is estimated"
            )
        if not self.library.manufacturing_grid:
            diagnostics.record_note(
                f"{lef_names}: no MANUFACTURINGGRID, so the grid is one database unit"
            )
        if not technology.layers:
            diagnostics.record_note(
                "no TRACKS and no layer with a PITCH: pin access channels are disabled"
            )

    def _record_netlist_diagnostics(self) -> None:
        """Record reclassified masters, omitted components and nets, and unplaced IO pins."""
        diagnostics = self.diagnostics
        for name, role in self.master_roles.items():
            lef_class = self.library.masters[name].class_keywords[0]
            has_macro_class = lef_class in ("BLOCK", "RING")
            if role in ("macro", "cell") and (role == "macro") != has_macro_class:
                diagnostics.record_note(
                    f"{name} has CLASS {lef_class}, but its height classifies it as a {role}"
                )
        for role, omitted_count in Counter(self.omitted_roles.values()).items():
            if role == "filler":
                diagnostics.record_note(
                    f"{omitted_count} filler cells are excluded, and are saved as UNPLACED"
                )
            else:
                diagnostics.record_missing(
                    f"{omitted_count} {role}s have no position and are excluded from their nets"
                )
        unplaced_count = sum(
            not self.builder.fixed[node] for node, _ in self.ports.values() if node is not None
        )
        if unplaced_count:
            diagnostics.record_note(
                f"{unplaced_count} IO pins have no position: "
                "each is placed on the die edge nearest its net"
            )
        if supply_net_count := self.net_reader.supply_net_count:
            diagnostics.record_note(f"{supply_net_count} power and ground nets are excluded")

    def _read_design_name(self, statement: str) -> None:
        """Read the top module's name from a DESIGN `statement`."""
        self.top = unescape_name(statement.split()[1])

    def _read_divider(self, statement: str) -> None:
        """Read the hierarchy divider from a DIVIDERCHAR `statement`."""
        self.syntax = self.syntax._replace(divider=_read_characters(statement, 1))

    def _read_bus_brackets(self, statement: str) -> None:
        """Read the bus bit delimiters from a BUSBITCHARS `statement`."""
        self.syntax = self.syntax._replace(bus_brackets=_read_characters(statement, 2))

    def _read_component(self, statement: str) -> None:
        """Read `statement`, a record of COMPONENTS.

        Fillers that are not fixed, and pads and covers with no position, do not become nodes.
        """
        name, master_name = statement.split()[1:3]
        master = self.library.masters.get(master_name)
        if master is None:
            raise RecordError(
                f"component {name!r} has the master {master_name!r}, "
                f"which none of the LEF files defines: {self.library.file_names}"
            )
        role = self.master_roles.get(master_name)
        if role is None:
            row_height = self.floorplan_reader.row_height if self.has_row_height else 0.0
            role = self.master_roles[master_name] = classify_master(
                master, row_height, self.library
            )
        if name in self.masters:
            raise RecordError(f"a second component is named {name!r}")
        status_clause = find_status_clause(statement)
        status = status_clause[2].upper() if status_clause and status_clause[2] else ""
        self.masters[name] = master
        self.status_spans[name] = self.text.get_clause_span(statement, status_clause)
        if "REGION" in statement.upper():
            self._assign_region(name, statement)
        if (role == "filler" and status in ("", "PLACED")) or (
            role in ("cover", "pad") and not status
        ):
            self.omitted_roles[name] = role
            return

        if role in ("macro", "pad", "area pad"):
            node_kind = Kind.MACRO
        elif role == "cover":
            node_kind = Kind.PORT
        else:
            node_kind = Kind.CELL
        node = self.builder.add_node(name, node_kind, *master.size)
        if status_clause and status:
            x = parse_number(status_clause[3]) / self.floorplan_reader.units
            y = parse_number(status_clause[4]) / self.floorplan_reader.units
            self.builder.set_corner(node, x, y, parse_orientation(status_clause[5]))
            is_unfixed = self.free_macros and role == "macro" and status == "FIXED"
            is_movable = status == "PLACED" or is_unfixed
            self.builder.fixed[node] = role in _FIXED_ROLES or not is_movable
        if role == "pad":
            self.pads.append(name)
        elif node_kind == Kind.MACRO:
            self._read_halo(name, statement)

    def _assign_region(self, component: str, statement: str) -> None:
        """Assign `component` to the region in the REGION clause of `statement`, if it has one."""
        if region := self.floorplan_reader.read_region_clause(statement):
            self.floorplan_reader.component_regions[component] = region, self.text.cursor.position

    def _read_halo(self, macro: str, statement: str) -> None:
        """Read the halo of `macro` from its `statement`. Without a HALO clause it is zero."""
        clause = find_clause(statement, "HALO")
        if clause:
            sides = [
                parse_non_negative(token) for token in clause[1].upper().split() if token != "SOFT"
            ]
        else:
            sides = [0.0] * 4
        if len(sides) != 4:
            raise RecordError(
                f"the HALO of {macro!r} needs four lengths (left, bottom, right and top), "
                f"got {len(sides)}"
            )
        self.halos[macro] = tuple(side / self.floorplan_reader.units for side in sides)
        self.halo_spans[macro] = self.text.get_clause_span(statement, clause)

    def _read_io_pin(self, statement: str) -> None:
        """Read `statement`, a record of PINS. An unplaced supply pin does not become a node."""
        name = statement.split()[1]
        if name in self.ports:
            raise RecordError(f"a second pin is named {name!r}")
        direction_clause = find_clause(statement, "DIRECTION")
        port_direction = direction_clause[1].strip().lower() if direction_clause else ""
        if port_direction not in _PORT_DIRECTIONS:
            port_direction = "inout"
        self.port_directions[name] = port_direction
        pin_direction = _PORT_DIRECTIONS[port_direction]
        is_supply = _SUPPLY_CLAUSE.search(statement)
        geometry = read_pin_geometry(statement)
        self.ports[name] = None, pin_direction
        if is_supply:
            self.supply_ports.add(name)
            if not geometry.is_placed:
                return
        elif net_clause := find_clause(statement, "NET"):
            net_name = net_clause[1].split()[0]
            self.net_reader.ports_by_net[net_name][name] = None

        # Pins and components have separate namespaces in DEF.
        node_name = f"PIN/{name}" if name in self.masters else name
        node = self.builder.add_node(node_name, Kind.PORT)
        self.ports[name] = node, pin_direction
        if not geometry.is_placed:
            self.builder.fixed[node] = False
            status_clause = find_status_clause(statement)
            self.status_spans[node_name] = self.text.get_clause_span(statement, status_clause)
            if geometry.has_shape:
                self.unplaced_pin_offsets[node_name] = geometry.centre
            return
        units = self.floorplan_reader.units
        self.builder.set_corner(node, *(geometry.centre / units))
        if not is_supply:
            self.port_shapes += [Shape(layer, tuple(box / units)) for layer, box in geometry.boxes]


def _read_characters(statement: str, character_count: int) -> str:
    """Return the `character_count` characters of a DIVIDERCHAR or BUSBITCHARS `statement`."""
    keyword, argument = statement.split()[:2]
    characters = argument.strip('"')
    if len(characters) != character_count:
        raise RecordError(
            f"{keyword} needs {character_count} quoted characters, got {argument[:40]}"
        )
    return characters
