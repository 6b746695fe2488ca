"""Reading and writing Circuit Training `.plc` placements and the settings in their comments."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...core.design import Design, Placement, RoundTripData
from ...core.errors import ChipplaceError
from ...core.geometry import ORIENTATIONS
from ...core.netlist import Kind
from ..files import read_text
from ..parsing.diagnostics import ParseDiagnostics
from ..parsing.line_reader import (
    Cursor,
    RecordError,
    open_records,
    parse_count,
    parse_number,
    parse_orientation,
)
from ..placement_records import PlacementRecords

# The names under which a `.plc` header counts each type of netlist node.
NODE_COUNT_KEYS = (
    "HARD_MACROs",
    "HARD_MACRO_PINs",
    "SOFT_MACROs",
    "SOFT_MACRO_PINs",
    "PORTs",
    "STDCELLs",
)

_SETTING_PATTERNS = {
    "grid": r"columns\s*:\s*(\S+)\s+rows\s*:\s*(\S+)",
    "congestion_grid": r"congestion\s+columns\s*:\s*(\S+)\s+congestion\s+rows\s*:\s*(\S+)",
    "size": r"width\s*:\s*(\S+)\s+height\s*:\s*(\S+)",
    "bbox": r"fp\s+bbox\s*:\s*\{\s*(\S+)\s+([^\s}]+)[\s{}]+(\S+)\s+([^\s}]+)",
    "routes": r"routes\s+per\s+micron,\s*hor\s*:\s*(\S+)\s+ver\s*:\s*(\S+)",
    "macro_routes": r"routes\s+used\s+by\s+macros,\s*hor\s*:\s*(\S+)\s+ver\s*:\s*(\S+)",
    "smoothing": r"smoothing\s+factor\s*:\s*(\S+)",
    "blockages": r"blockage\s*:\s*(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s+(\S+)",
}
_SETTING_PATTERNS |= {key: rf"{key}\s*:\s*(\d+)\s*$" for key in NODE_COUNT_KEYS}
_SETTING_RELATIVE_TOLERANCE = 1e-4  # within which a file's setting equals the design's


@dataclass(frozen=True, eq=False, repr=False)
class PlcRoundTripData(RoundTripData):
    """The `Provenance.source` of a Circuit Training design, to read and write its `.plc` files.

    Attributes:
        netlist_path: the protobuf netlist.
        node_names: the names in netlist order, by which a `.plc` indexes nodes; None for a pin.
        node_counts: the number of netlist nodes of each type, by `NODE_COUNT_KEYS`.
    """

    netlist_path: Path
    node_names: tuple[str | None, ...]
    node_counts: dict[str, int]


def read_settings(path: Path, text: str) -> dict[str, list[float]]:
    """Return the numbers of each setting in the comments of `text`, the content of `path`.

    The five numbers of each blockage are concatenated. For any other key, the last comment counts.
    """
    settings: dict[str, list[float]] = {}
    cursor = Cursor(path, text)
    with cursor.locate_errors():
        for comment in re.finditer(r"#[ \t]*(.*)", text):
            cursor.position = comment.start()
            for key, pattern in _SETTING_PATTERNS.items():
                if match := re.match(pattern, comment[1], re.IGNORECASE):
                    previous_values = settings.get(key, []) if key == "blockages" else []
                    settings[key] = previous_values + [
                        parse_number(token) for token in match.groups()
                    ]
    return settings


def read_positions(
    path: Path, source: PlcRoundTripData
) -> dict[str, tuple[float, float, int, bool]]:
    """Return (center x, center y, orientation code, is fixed) for each node in `path`, by name.

    `source` maps the file's node indices to names. Records of pins are skipped.
    """
    positions = {}
    with open_records(path) as records:
        for tokens in records:
            node_index = parse_count(tokens[0])
            x, y = parse_number(tokens[1]), parse_number(tokens[2])
            orientation = 0 if tokens[3] == "-" else parse_orientation(tokens[3])
            if node_index >= len(source.node_names):
                raise RecordError(
                    f"node index {node_index} is out of range "
                    f"for the {len(source.node_names)} nodes of "
                    f"{source.netlist_path.name}; that netlist may be truncated, "
                    "or this file may belong to another design"
                )
            name = source.node_names[node_index]
            if name in positions:
                raise RecordError(f"node {node_index} is placed twice")
            if name is not None:
                positions[name] = x, y, orientation, bool(parse_count(tokens[4]))
    return positions


def compare_node_counts(
    path: Path,
    settings: dict[str, list[float]],
    source: PlcRoundTripData,
    diagnostics: ParseDiagnostics,
) -> None:
    """Record in `diagnostics` each count in the `settings` of `path` that differs from `source`."""
    for key, actual_count in source.node_counts.items():
        declared_count = int(settings.get(key, [actual_count])[0])
        if declared_count != actual_count:
            diagnostics.record_missing(
                f"{path.name} declares {declared_count} {key}, "
                f"but {source.netlist_path.name} has {actual_count}",
                may_be_truncated=declared_count > actual_count,
            )


def get_round_trip_data(design: Design) -> PlcRoundTripData:
    """Return the source of `design`; raise ChipplaceError if it is not from Circuit Training."""
    source = design.provenance.source
    if not isinstance(source, PlcRoundTripData):
        raise ChipplaceError(
            "a .plc file indexes the nodes of a Circuit Training netlist, "
            f"but {design.name} was not read from one: use .pl"
        )
    return source


def read_placement(design: Design, path: Path) -> PlacementRecords:
    """Read the positions in the `.plc` file `path` for the nodes of `design`.

    A placement must not choose how it is scored, so the file's settings are never applied. Those
    that differ from the design's are recorded in the diagnostics.
    """
    source = get_round_trip_data(design)
    diagnostics = ParseDiagnostics()
    positions = read_positions(path, source)
    names = [name for name in positions if name in design.index]
    file_settings = read_settings(path, read_text(path))
    if len(names) >= len(design.macros):  # Otherwise `build_placement` reports the missing macros.
        compare_node_counts(path, file_settings, source, diagnostics)

    design_settings = read_settings(path, "\n".join(_format_header(design)))
    for key, design_values in design_settings.items():
        file_values = file_settings.get(key, design_values)
        if key not in NODE_COUNT_KEYS and (
            len(file_values) != len(design_values)
            or not np.allclose(file_values, design_values, rtol=_SETTING_RELATIVE_TOLERANCE)
        ):
            diagnostics.record_missing(
                f"{path.name} specifies another {key} than the design; pass it as `plc` to apply it"
            )

    values = np.reshape([positions[name] for name in names], (-1, 4))
    nodes = np.array([design.index[name] for name in names], int)
    return PlacementRecords(nodes, values[:, :2], values[:, 2].astype(np.int8), diagnostics)


def _format_header(design: Design) -> list[str]:
    """Return the comment lines of a `.plc` file, which hold the settings of `design`."""
    routing = design.routing
    source = get_round_trip_data(design)
    row_count, column_count = design.floorplan.density_grid or routing[:2]
    return [
        "# Placement file for Circuit Training",
        f"# Columns : {column_count}  Rows : {row_count}",
        # Lowercase, because TILOS's evaluator fails on Circuit Training's spelling of this line.
        f"# congestion columns : {routing.cols}  congestion rows : {routing.rows}",
        "# Width : {}  Height : {}".format(*design.extent.tolist()),
        "# FP bbox: {{{} {} {} {}}}".format(*design.canvas),
        "# Routes per micron, hor : {}  ver : {}".format(*routing.routes),
        "# Routes used by macros, hor : {}  ver : {}".format(*routing.macro_routes),
        f"# Smoothing factor : {routing.smoothing}",
        *("# Blockage : {} {} {} {} {}".format(*box) for box in design.blockages.tolist()),
        *(f"# {key} : {node_count}" for key, node_count in source.node_counts.items()),
        "# node_index x y orientation fixed",
    ]


def format_placement(placement: Placement) -> str:
    """Return the text of a `.plc` file with the settings and placed nodes of `placement`."""
    design = placement.design
    source = get_round_trip_data(design)
    lines = _format_header(design)
    orientation_names = np.where(
        design.kind == Kind.PORT, "-", np.take(ORIENTATIONS, placement.orientation)
    )
    centres = placement.centre.tolist()
    is_placed = placement.placed
    for netlist_index, name in enumerate(source.node_names):
        node = None if name is None else design.index.get(name)
        if node is not None and is_placed[node]:
            x, y = centres[node]
            lines.append(
                f"{netlist_index} {x} {y} {orientation_names[node]} {int(design.fixed[node])}"
            )
    return "\n".join(lines) + "\n"
