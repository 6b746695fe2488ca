"""The reader of Circuit Training (AlphaChip) netlists: protobuf text, clustered or flat."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...core import limits
from ...core.design import Design
from ...core.errors import ChipplaceError
from ...core.floorplan import Floorplan, Routing, generate_rows
from ...core.geometry import Array, Box, find_common_unit
from ...core.netlist import Kind
from ..design_builder import DesignBuilder
from ..files import find_single_file, get_extension, read_text, strip_compression_suffix
from ..parsing.diagnostics import ParseDiagnostics
from ..parsing.line_reader import (
    Cursor,
    RecordError,
    add_path_to_errors,
    blank_comments,
    parse_non_negative,
    parse_number,
    parse_orientation,
)
from ..reader_options import ReaderOptions
from . import plc

_STRING = r'"([^"\\\n]*+(?:\\.[^"\\\n]*+)*+)"'
# An entire `attr { ... }` is one token, which makes this 20 times faster than a general parser.
_TOKEN = re.compile(
    rf"\s*+(?:attr\s*+:?\s*+\{{\s*+key\s*+:\s*+{_STRING}\s*+value\s*+:?\s*+\{{"
    rf"\s*+\w++\s*+:\s*+(?:{_STRING}|([^\s}}]++))\s*+\}}\s*+\}}"
    rf"|(\w++)\s*+:\s*+{_STRING}|(node)\s*+:?\s*+\{{|(\S)|\Z)",
    re.IGNORECASE,
)
_MAX_EXCERPT_LENGTH = 30  # characters of the file that a syntax error quotes

NETLIST_SUFFIXES = (".pb.txt", ".pbtxt")

# The values in Circuit Training's sample design, used for settings that the files omit.
_DEFAULT_SETTINGS: dict[str, list[float]] = {
    "grid": [32, 32],
    "routes": [70.33, 74.51],
    "macro_routes": [51.79, 51.79],
    "smoothing": [2],
}

# Inference of the site size from the sizes of the standard cells.
_MIN_CELL_COUNT = 20  # With fewer movable cells, no rows are inferred.
_MAX_SITE_ASPECT_RATIO = 64  # The row height over the site width must be below this.
_CELL_WIDTH_DECIMALS = 6  # Cell widths are rounded to this before finding their common divisor.
_SITE_WIDTH_DECIMALS = 9  # The inferred site width is rounded to this.


class _NetlistNode(NamedTuple):
    """One `node { ... }` message: a macro, macro pin, standard cell or port.

    Attributes:
        offset: the character offset of its opening brace.
        name: its `name` field.
        sinks: its `input` fields, which name the nodes that it drives.
        attributes: the unparsed value of each `attr`, by lowercase key.
    """

    offset: int
    name: str
    sinks: list[str]
    attributes: dict[str, str]

    def get_attribute(self, key: str) -> str:
        """Return the attribute `key`, or raise RecordError if the node has none."""
        if key not in self.attributes:
            raise RecordError(f"node {self.name!r} has no attribute {key!r}")
        return self.attributes[key]


def read_design(path: Path, options: ReaderOptions) -> Design:
    """Read a Circuit Training design, with the `plc` and `canvas` of `options`.

    `path` is the protobuf netlist, or a `.plc` in the same directory as the netlist.
    """
    if get_extension(path) != ".plc":
        return _read_netlist(path, options.plc, options.canvas)
    if options.plc:
        raise ChipplaceError(f"the option plc does not apply to {path}, which is itself a .plc")
    return _read_netlist(find_single_file(path.parent, NETLIST_SUFFIXES), path, options.canvas)


def _read_netlist(path: Path, plc_path: Path | None, canvas: Box | None) -> Design:
    """Return the design of a netlist.

    Args:
        path: the protobuf netlist.
        plc_path: the `.plc` whose settings and positions override the netlist's. If None, an
            `initial.plc` in the netlist's directory is used, if there is one.
        canvas: the canvas to use if neither file defines one.
    """
    text = read_text(path)
    # Every netlist node has a type. Macro pins, which also have a macro_name, are not design nodes.
    limits.check_limit(limits.NODE_COUNT, text.count('"type"') - text.count('"macro_name"'), path)
    cursor = Cursor(path, text)
    stem = strip_compression_suffix(path).name.split(".")[0]
    builder = DesignBuilder(path.resolve().parent.name if stem == "netlist" else stem)
    with cursor.locate_errors():
        nodes = [
            node
            for node in _parse_nodes(cursor, blank_comments(text))
            if node.name != "__metadata__"
        ]
        source = _add_netlist(builder, nodes, cursor)

    settings = plc.read_settings(path, text)
    if plc_path is None and (path.parent / "initial.plc").is_file():
        plc_path = path.parent / "initial.plc"
    if plc_path:
        builder.diagnostics.record_note(f"settings and positions are read from {plc_path.name}")
        settings |= plc.read_settings(plc_path, read_text(plc_path))
        _apply_plc_positions(builder, plc_path, source)
        plc.compare_node_counts(plc_path, settings, source, builder.diagnostics)
    if "HARD_MACRO_PINs" not in settings:
        _record_unconnected_nodes(nodes, path, builder.diagnostics)
    builder.check_positions(plc_path or path)

    with add_path_to_errors(path, plc_path):
        routing, density_grid = _build_routing(settings, plc_path or path, builder.diagnostics)
        blockages = np.reshape(settings.get("blockages", []), (-1, 5))
        canvas = _resolve_canvas(settings, canvas)
        floorplan = Floorplan(canvas, blockages, density_grid=density_grid)
        floorplan = replace(floorplan, rows=_infer_rows(builder, canvas))
        files = (path, plc_path) if plc_path else (path,)
        design = builder.build(floorplan, routing, files=files, source=source)
    return design.with_provenance(checks_fixed_macros=False)


def _apply_plc_positions(builder: DesignBuilder, path: Path, source: plc.PlcRoundTripData) -> None:
    """Copy the positions in the design's `.plc` file `path`, indexed by `source`, to `builder`.

    For each node type, the file must list all nodes or none. With none, the netlist's are used.
    """
    positions = plc.read_positions(path, source)
    for name, (x, y, orientation, is_fixed) in positions.items():
        node = builder.index[name]
        builder.x[node], builder.y[node] = x, y
        builder.orientation[node] = orientation
        builder.fixed[node] |= is_fixed
    is_node_listed = np.array([name in positions for name in builder.index])
    for kind in map(Kind, sorted(set(builder.kind))):
        is_listed = is_node_listed[np.equal(builder.kind, kind)]
        plural_name = f"{kind.name.lower()}s"
        if not is_listed.any():
            builder.diagnostics.record_missing(
                f"{path.name} lists no {plural_name}: the netlist's positions are used"
            )
        elif not is_listed.all():
            raise ChipplaceError(
                f"{path} lists {is_listed.sum()} of the {len(is_listed)} {plural_name} of "
                f"{source.netlist_path.name}; the file may be truncated or belong to another design"
            )


def _record_unconnected_nodes(
    nodes: list[_NetlistNode], path: Path, diagnostics: ParseDiagnostics
) -> None:
    """Record in `diagnostics` how many pins, ports and cells among `nodes` are on no net.

    Without declared counts, they are the only sign that `path` was truncated between two nodes.
    """
    sink_names = {name for node in nodes for name in node.sinks}
    endpoints = [node for node in nodes if node.get_attribute("type").lower() != "macro"]
    unconnected_count = sum(not node.sinks and node.name not in sink_names for node in endpoints)
    if unconnected_count:
        diagnostics.record_missing(
            f"{path.name} has {unconnected_count} unconnected pins, ports or cells"
        )


def _resolve_canvas(settings: dict[str, list[float]], default_canvas: Box | None) -> Box:
    """Return the canvas from the size or bounding box in `settings`, or else `default_canvas`."""
    if "size" in settings:
        x0, y0 = settings.get("bbox", [0.0, 0.0])[:2]
        width, height = settings["size"]
        return x0, y0, x0 + width, y0 + height
    if "bbox" in settings:
        x0, y0, x1, y1 = settings["bbox"]
        return x0, y0, x1, y1
    if default_canvas is None:
        raise ChipplaceError("no canvas: pass `canvas`, or a .plc with Width and Height as `plc`")
    return default_canvas


def _infer_rows(builder: DesignBuilder, canvas: Box) -> Array:
    """Return `Floorplan.rows` that cover `canvas`, from the sizes of the cells in `builder`.

    The format has no rows, but the sizes of real standard cells are multiples of the site size.
    The result is empty if they are not, or if there are too few cells.
    """
    is_movable_cell = np.equal(builder.kind, Kind.CELL) & np.equal(builder.fixed, 0)
    sizes = np.unique(np.column_stack([builder.width, builder.height])[is_movable_cell], axis=0)
    if is_movable_cell.sum() >= _MIN_CELL_COUNT and sizes.all():
        row_height = sizes[:, 1].min()
        min_site_width = row_height / _MAX_SITE_ASPECT_RATIO
        site_width = find_common_unit(sizes[:, 0].round(_CELL_WIDTH_DECIMALS), min_site_width)
        if site_width > min_site_width:
            heights_in_rows = sizes[:, 1] / row_height
            if np.allclose(heights_in_rows, np.round(heights_in_rows)):
                builder.diagnostics.record_note(
                    f"site size {site_width:g} x {row_height:g} is inferred from the cell sizes"
                )
                site_width = round(site_width, _SITE_WIDTH_DECIMALS)
                return generate_rows(canvas, site_width, row_height, alternate_flips=False)
    return np.zeros((0, 6))


def _build_routing(
    settings: dict[str, list[float]], path: Path, diagnostics: ParseDiagnostics
) -> tuple[Routing, tuple[int, int] | None]:
    """Convert the `settings` read from `path`, recording each default used in `diagnostics`.

    Returns:
        The proxy cost's settings, and the density grid's (rows, columns), or None if the density
        grid equals the congestion grid.
    """
    for key, default in _DEFAULT_SETTINGS.items():
        if key not in settings:
            label = key.replace("_", " ")
            diagnostics.record_missing(
                f"the proxy cost's {label} is not given in {path.name}: {default} is assumed"
            )
    settings = _DEFAULT_SETTINGS | settings
    density_column_count, density_row_count = map(int, settings["grid"])
    column_count, row_count = map(int, settings.get("congestion_grid", settings["grid"]))
    (smoothing,) = map(int, settings["smoothing"])
    horizontal_routes, vertical_routes = settings["routes"]
    horizontal_macro_routes, vertical_macro_routes = settings["macro_routes"]
    routing = Routing(
        row_count,
        column_count,
        (horizontal_routes, vertical_routes),
        (horizontal_macro_routes, vertical_macro_routes),
        smoothing,
    )
    density_grid = density_row_count, density_column_count
    return routing, None if density_grid == (row_count, column_count) else density_grid


def _parse_nodes(cursor: Cursor, text: str) -> Iterator[_NetlistNode]:
    """Yield the nodes in `text`, which has no comments. A syntax error moves `cursor` to itself."""
    node_offset = -1  # negative between nodes
    name = ""
    sinks: list[str] = []
    attributes: dict[str, str] = {}
    for token in _TOKEN.finditer(text):
        key, string_value, scalar_value, field, field_value, node_keyword, symbol = token.groups()
        if node_offset >= 0 and key:
            attributes[key.lower()] = scalar_value or _unescape_string(string_value)
        elif node_offset >= 0 and field:
            if field.lower() == "input":
                sinks.append(_unescape_string(field_value))
            elif field.lower() == "name":
                name = _unescape_string(field_value)
        elif node_offset >= 0 and symbol == "}" and name:
            yield _NetlistNode(node_offset, name, sinks, attributes)
            node_offset = -1
        elif node_offset < 0 and node_keyword:
            node_offset = token.end() - 1
            name = ""
            sinks = []
            attributes = {}
        elif token.lastindex or node_offset >= 0:
            cursor.position = token.start(token.lastindex or 0)
            if not token.lastindex:  # No group matches at the end of the text.
                raise RecordError("the file ends inside a node")
            excerpt = text[cursor.position : cursor.position + _MAX_EXCERPT_LENGTH].split("\n")[0]
            raise RecordError(
                f"expected the name, an input or a complete attr of a named node, found {excerpt!r}"
            )


def _unescape_string(string: str) -> str:
    """Decode the protobuf escapes in `string`, which spell non-ASCII text as octal UTF-8 bytes."""
    if "\\" not in string:
        return string
    unescaped_bytes = re.sub(
        rb"""\\([0-3][0-7]{2})|\\([\\'"])""",
        lambda match: match[2] or bytes([int(match[1], 8)]),
        string.encode("utf-8", "surrogateescape"),
    )
    return unescaped_bytes.decode("utf-8", "surrogateescape")


def _add_netlist(
    builder: DesignBuilder, nodes: list[_NetlistNode], cursor: Cursor
) -> plc.PlcRoundTripData:
    """Add `nodes` and their nets to `builder`, moving `cursor` to each node for error messages.

    A node with sinks drives a net of its own name. Returns the data needed to index a `.plc`.
    """
    pins: dict[str, tuple[int, float, float]] = {}  # (node index, dx, dy) by netlist node name
    macro_pins = []
    for node in nodes:
        cursor.position = node.offset
        if node.get_attribute("type").lower() == "macro_pin":
            macro_pins.append(node)
        else:
            pins[node.name] = _add_node(builder, node), 0.0, 0.0
    for node in macro_pins:
        cursor.position = node.offset
        if node.name in pins:
            raise RecordError(f"duplicate node name {node.name!r}")
        macro_index = builder.get_node_index(node.get_attribute("macro_name"))
        dx = parse_number(node.attributes.get("x_offset", "0"))
        dy = parse_number(node.attributes.get("y_offset", "0"))
        pins[node.name] = macro_index, dx, dy
    for node in nodes:
        if node.sinks:
            cursor.position = node.offset
            builder.add_net(node.name, parse_non_negative(node.attributes.get("weight", "1")))
            for name in (node.name, *node.sinks):
                if name not in pins:
                    raise RecordError(f"{node.name!r} drives the unknown node {name!r}")
                builder.add_pin(*pins[name])

    kind_counts = Counter(builder.kind)
    pin_counts = Counter(builder.kind[pins[node.name][0]] for node in macro_pins)
    counts = (
        kind_counts[Kind.MACRO],
        pin_counts[Kind.MACRO],
        kind_counts[Kind.CLUSTER],
        pin_counts[Kind.CLUSTER],
        kind_counts[Kind.PORT],
        kind_counts[Kind.CELL],
    )
    node_counts = dict(zip(plc.NODE_COUNT_KEYS, counts, strict=True))
    names = tuple(node.name if node.name in builder.index else None for node in nodes)
    return plc.PlcRoundTripData(cursor.path, names, node_counts)


def _add_node(builder: DesignBuilder, node: _NetlistNode) -> int:
    """Add the port, macro or standard cell `node` to `builder`, and return its index.

    A macro whose name starts with "Grp" is a cluster of standard cells.
    """
    node_type = node.get_attribute("type").lower()
    if node_type == "port":
        index = builder.add_node(node.name, Kind.PORT)
    elif node_type in ("macro", "stdcell"):
        macro_kind = Kind.CLUSTER if node.name.startswith("Grp") else Kind.MACRO
        kind = macro_kind if node_type == "macro" else Kind.CELL
        width = parse_non_negative(node.get_attribute("width"))
        height = parse_non_negative(node.get_attribute("height"))
        index = builder.add_node(node.name, kind, width, height)
    else:
        raise RecordError(f"node {node.name!r} has the unknown type {node_type!r}")
    if "x" in node.attributes or "y" in node.attributes:
        builder.x[index] = parse_number(node.get_attribute("x"))
        builder.y[index] = parse_number(node.get_attribute("y"))
    if node.attributes.get("orientation", "-") != "-":
        builder.orientation[index] = parse_orientation(node.attributes["orientation"])
    return index
