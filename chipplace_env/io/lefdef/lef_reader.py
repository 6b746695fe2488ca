"""Reader for LEF files: the routing layers, the sites, and each master's size, class and pins."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...core.geometry import Array
from ...core.library import Layer, Library, Master, Shape
from ...core.netlist import PinDirection
from ..parsing.line_reader import (
    Cursor,
    RecordError,
    parse_count,
    parse_non_negative,
    parse_number,
    parse_orientation,
)
from . import lef_grammar
from .lef_text import LefText

_PIN_DIRECTIONS = {"OUTPUT": PinDirection.OUTPUT, "INPUT": PinDirection.INPUT}
_TRACK_AXES = {"VERTICAL": 0, "HORIZONTAL": 1}  # by a layer's DIRECTION
_SKIPPED_SECTIONS = ("PROPERTYDEFINITIONS", "SPACING", "IRDROP", "NOISETABLE", "CORRECTIONTABLE")
_STEP_PATTERN_LENGTH = 7  # tokens in `DO columns BY rows STEP dx dy`

_PinDefinition = tuple[list[Shape], dict[str, str]]  # shapes, and DIRECTION and USE by keyword


def read_library(paths: Sequence[Path]) -> Library:
    """Read and merge the LEF files at `paths`. The result does not depend on their order.

    Raises:
        FormatError: if a file is malformed, or two definitions of one name contradict each other.
    """
    reader = _LibraryReader()
    for path in paths:
        reader.read_file(LefText(path))
    return reader.build_library(", ".join(path.name for path in paths))


class _LibraryReader:
    """Accumulates the definitions of several LEF files.

    Attributes:
        definitions: by "MACRO" or "SITE" and then by name, the first definition.
        layer_statements: by layer, the merged results of `_read_layer`.
        locations: by keyword and name, the position of the first definition.
        settings: by "DATABASE" or "MANUFACTURINGGRID", one (is technology LEF, value) per file that
            states it. A technology LEF is one that gives some layer a PITCH.
    """

    def __init__(self) -> None:
        self.definitions: dict[str, dict[str, Master]] = {"MACRO": {}, "SITE": {}}
        self.layer_statements: dict[str, dict[str, Any]] = {}
        self.locations: dict[tuple[str, str], Cursor] = {}
        self.settings: dict[str, list[tuple[bool, float]]] = {}

    def read_file(self, text: LefText) -> None:
        """Add the definitions and settings in `text`."""
        settings: dict[str, float] = {}
        is_technology = False
        with text.cursor.locate_errors():
            while keyword := text.read_keyword():
                offset = text.cursor.position
                if keyword in self.definitions:
                    self._add_master(keyword, _read_master(text, keyword), text.cursor, offset)
                elif keyword == "LAYER":
                    name = text.read_name()
                    statements = _read_layer(text, name)
                    self._add_layer(name, statements, text.cursor, offset)
                    is_technology |= "PITCH" in statements
                elif keyword == "UNITS":
                    for quantity in text.iterate_block(keyword):
                        arguments = text.read_arguments(quantity, lef_grammar.UNITS)
                        if quantity == "DATABASE":
                            settings[quantity] = parse_count(arguments[1])
                elif keyword == "MANUFACTURINGGRID":
                    settings[keyword] = parse_non_negative(
                        text.read_arguments(keyword, lef_grammar.LIBRARY)[0]
                    )
                else:
                    _skip_statement(text, keyword)
        for keyword, value in settings.items():
            self.settings.setdefault(keyword, []).append((is_technology, value))

    def _add_master(self, keyword: str, master: Master, cursor: Cursor, offset: int) -> None:
        """Add `master`, the MACRO or SITE (`keyword`) at `offset` in the file of `cursor`."""
        first_master = self.definitions[keyword].setdefault(master.name, master)
        differences = []
        if first_master is not master:
            expected = _normalize_master(first_master, keyword)
            actual = _normalize_master(master, keyword)
            differences = [key for key in expected if expected[key] != actual[key]]
        self._record_definition(keyword, master.name, differences, cursor, offset)

    def _add_layer(
        self, name: str, statements: dict[str, Any], cursor: Cursor, offset: int
    ) -> None:
        """Merge the `statements` of layer `name`, defined at `offset` in the file of `cursor`.

        A macro's LEF may repeat a layer with fewer statements than the technology LEF has.
        """
        previous_statements = self.layer_statements.get(name, {})
        differences = [
            key for key, value in statements.items() if previous_statements.get(key, value) != value
        ]
        self._record_definition("LAYER", name, differences, cursor, offset)
        # The more complete definition determines the order of layers.
        if statements.keys() - previous_statements.keys():
            self.layer_statements[name] = self.layer_statements.pop(name, {}) | statements

    def _record_definition(
        self, keyword: str, name: str, differences: list[str], cursor: Cursor, offset: int
    ) -> None:
        """Move `cursor` to `offset`, where `keyword name` is defined, and record the location.

        Raise RecordError if `differences`, the keywords that contradict the first definition, is
        not empty.
        """
        cursor.position = offset
        first_location = self.locations.setdefault((keyword, name), replace(cursor))
        if differences:
            raise RecordError(
                f"{keyword} {name} is also defined at "
                f"{first_location.path}:{first_location.line_number}, and the two definitions "
                f"differ in {', '.join(differences)}: pass only one in `lef`"
            )

    def build_library(self, file_names: str) -> Library:
        """Return the merged library. `file_names` identifies it in messages."""
        # The technology LEF's settings apply to all files, as in OpenROAD.
        settings = {keyword: max(values)[1] for keyword, values in self.settings.items()}
        routing_layers = {
            name: _build_layer(statements)
            for name, statements in self.layer_statements.items()
            if statements.get("TYPE") == "ROUTING"
        }
        overlap_layers = frozenset(
            name
            for name, statements in self.layer_statements.items()
            if statements.get("TYPE") == "OVERLAP"
        )
        return Library(
            self.definitions["MACRO"],
            self.definitions["SITE"],
            routing_layers,
            settings.get("MANUFACTURINGGRID", 0.0),
            int(settings.get("DATABASE", 0)),
            file_names,
            overlap_layers,
        )


def _skip_statement(text: LefText, keyword: str) -> None:
    """Skip the top-level `keyword` statement or block of `text`, which placement does not use."""
    if keyword in ("VIA", "VIARULE", "NONDEFAULTRULE", "ARRAY"):
        text.skip_block("END", text.read_name())
    elif keyword in _SKIPPED_SECTIONS:
        text.skip_block("END", keyword)
    elif keyword == "BEGINEXT":
        text.skip_block("ENDEXT")
    elif keyword != "END":
        text.read_arguments(keyword, lef_grammar.LIBRARY)
    else:
        name = text.read_name()
        if name.upper() != "LIBRARY":
            raise RecordError(f"END {name[:40]} closes no definition")


def _normalize_master(master: Master, keyword: str) -> dict[str, Any]:
    """Return the properties of `master`, a MACRO or SITE (`keyword`), that duplicates must match.

    The keys are LEF keywords. The values do not depend on the order of statements.
    """

    def normalize_shapes(shapes: list[Shape]) -> set[tuple[Any, ...]]:
        """Return `shapes` as a set, with floating-point error rounded away."""
        return {(layer, *(round(value, 9) for value in box)) for layer, box in shapes}

    properties: dict[str, Any] = {"CLASS": master.class_keywords, "SIZE": master.size}
    if keyword == "SITE":
        return properties | {"ROWPATTERN": master.row_pattern}
    return properties | {
        "SYMMETRY": master.symmetry,
        "PIN": [
            {name: direction for name, (_, _, direction) in master.pins.items()},
            {name: normalize_shapes(shapes) for name, shapes in master.signal_shapes.items()},
            {use: normalize_shapes(shapes) for use, shapes in master.supply_shapes.items()},
        ],
        "OBS": normalize_shapes(master.obstructions),
    }


def _set_statement(statements: dict[str, Any], keyword: str, value: Any) -> None:
    """Set `statements[keyword]` to `value`. Raise RecordError if it already has another value."""
    if statements.setdefault(keyword, value) != value:
        raise RecordError(
            f"a second {keyword} statement contradicts the first: "
            f"{value} after {statements[keyword]}"
        )


def _read_layer(text: LefText, name: str) -> dict[str, Any]:
    """Read the layer `name` from `text`. Return its TYPE, DIRECTION, PITCH, OFFSET and WIDTH."""
    statements: dict[str, Any] = {}
    is_in_table = False
    for keyword in text.iterate_block(name):
        if is_in_table and keyword == "WIDTH":  # the widths of a current density table
            text.read_arguments("TABLEENTRIES", lef_grammar.LAYER)
            continue
        arguments = [token.upper() for token in text.read_arguments(keyword, lef_grammar.LAYER)]
        is_in_table = keyword == "ACCURRENTDENSITY" and "FREQUENCY" in arguments
        if keyword in ("TYPE", "DIRECTION"):
            _set_statement(statements, keyword, arguments[0])
        elif keyword in ("PITCH", "OFFSET", "WIDTH"):
            parse_length = parse_number if keyword == "OFFSET" else parse_non_negative
            lengths = parse_length(arguments[0]), parse_length(arguments[-1])
            _set_statement(statements, keyword, lengths)
    return statements


def _build_layer(statements: dict[str, Any]) -> Layer:
    """Return the layer with `statements`. A negative OFFSET is reduced modulo the pitch."""
    pitch = statements.get("PITCH", (0.0, 0.0))
    offset = statements.get("OFFSET", (pitch[0] / 2, pitch[1] / 2))
    x_offset, y_offset = (
        round(start % step, 9) % step if start < 0 < step else max(start, 0.0)
        for start, step in zip(offset, pitch, strict=True)
    )
    axis = _TRACK_AXES.get(statements.get("DIRECTION", ""))
    return Layer(axis, pitch, (x_offset, y_offset), statements.get("WIDTH", (0.0,))[0])


def _read_master(text: LefText, block_keyword: str) -> Master:
    """Read a definition from `text`, whose `block_keyword`, MACRO or SITE, has just been read."""
    offset = text.cursor.position
    master = Master(text.read_name())
    is_macro = block_keyword == "MACRO"
    grammar = lef_grammar.MACRO if is_macro else lef_grammar.SITE
    statements: dict[str, Any] = {}
    pins: dict[str, _PinDefinition] = {}
    for keyword in text.iterate_block(master.name):
        if is_macro and keyword == "PIN":
            name = text.read_name()
            _read_pin(text, name, *pins.setdefault(name, ([], {})))
        elif is_macro and keyword == "OBS":
            _read_shapes(text, master.obstructions, master.polygons)
        elif is_macro and keyword == "DENSITY":
            for density_keyword in text.iterate_block():
                text.read_arguments(density_keyword, lef_grammar.DENSITY)
        elif is_macro and keyword == "TIMING":
            text.skip_block("END", keyword)
        else:
            arguments = text.read_arguments(keyword, grammar)
            _store_master_statement(master, statements, keyword, arguments)
    master.class_keywords = statements.get("CLASS", master.class_keywords)
    master.size = statements.get("SIZE", (0, 0))
    if not all(master.size):
        text.cursor.position = offset
        raise RecordError(f"{block_keyword} {master.name} has no SIZE, or a SIZE with no area")
    _add_geometry(master, pins, statements.get("ORIGIN", [0.0, 0.0]))
    return master


def _store_master_statement(
    master: Master, statements: dict[str, Any], keyword: str, arguments: list[str]
) -> None:
    """Store the `arguments` of `keyword` in `master`, or in `statements` if repeats must agree."""
    if keyword == "CLASS":
        _set_statement(statements, keyword, tuple(map(str.upper, arguments)))
    elif keyword == "SIZE":
        _set_statement(
            statements,
            keyword,
            (parse_non_negative(arguments[0]), parse_non_negative(arguments[2])),
        )
    elif keyword == "ORIGIN":
        origin = [parse_number(token) for token in arguments if token not in "()"]
        _set_statement(statements, keyword, origin)
    elif keyword == "SYMMETRY":
        master.symmetry |= frozenset(map(str.upper, arguments))
    elif keyword == "SITE":
        master.site = master.site or arguments[0]
    elif keyword == "ROWPATTERN":
        orientations = map(parse_orientation, arguments[1::2])
        master.row_pattern = tuple(zip(arguments[::2], orientations, strict=True))


def _read_pin(text: LefText, name: str, shapes: list[Shape], statements: dict[str, str]) -> None:
    """Read the pin `name` from `text` into `shapes` and `statements`.

    Both are extended, not replaced: a repeated PIN block has further ports of the same pin.
    """
    for keyword in text.iterate_block(name):
        if keyword == "PORT":
            _read_shapes(text, shapes, {})
        else:
            arguments = text.read_arguments(keyword, lef_grammar.PIN)
            if keyword in ("DIRECTION", "USE"):
                _set_statement(statements, keyword, arguments[0].upper())


def _add_geometry(master: Master, pins: dict[str, _PinDefinition], origin: list[float]) -> None:
    """Add `pins` to `master`, and translate all its shapes by `origin`, its ORIGIN (x, y)."""

    def translate_shapes(shapes: list[Shape]) -> list[Shape]:
        """Return `shapes` relative to the master's lower-left corner."""
        dx, dy = origin
        if not (dx or dy):
            return shapes
        return [
            Shape(layer, (x0 + dx, y0 + dy, x1 + dx, y1 + dy)) for layer, (x0, y0, x1, y1) in shapes
        ]

    def compute_pin_offset(shapes: list[Shape], axis: int) -> float:
        """Return the offset along `axis` from the master's center to the center of `shapes`."""
        coordinates = [value for shape in shapes for value in shape.box[axis::2]]
        if not coordinates:
            return 0.0
        return (min(coordinates) + max(coordinates) - master.size[axis]) / 2 + origin[axis]

    master.obstructions = translate_shapes(master.obstructions)
    master.polygons = {index: vertices + origin for index, vertices in master.polygons.items()}
    for pin, (shapes, statements) in pins.items():
        direction = _PIN_DIRECTIONS.get(statements.get("DIRECTION", ""), PinDirection.INOUT)
        master.pins[pin] = compute_pin_offset(shapes, 0), compute_pin_offset(shapes, 1), direction
        use = statements.get("USE", "")
        if use in ("POWER", "GROUND"):
            master.supply_pins.add(pin)
            master.supply_shapes.setdefault(use, []).extend(translate_shapes(shapes))
        elif shapes:
            master.signal_shapes[pin] = translate_shapes(shapes)


def _read_shapes(text: LefText, shapes: list[Shape], polygons: dict[int, Array]) -> None:
    """Read a PORT or OBS block from `text`.

    Append the bounding box of each shape, including its repetitions, to `shapes`. Store the (n, 2)
    vertices of each POLYGON in `polygons`, by index into `shapes`.
    """
    layer = ""
    path_width = 0.0
    for keyword in text.iterate_block():
        arguments = text.read_arguments(keyword, lef_grammar.GEOMETRY)
        if keyword == "LAYER":
            layer = arguments[0]
            path_width = 0.0
        elif keyword == "WIDTH":
            path_width = parse_non_negative(arguments[0])
        elif keyword != "CLASS":
            xs, ys = _parse_coordinates(keyword, arguments)
            if keyword == "POLYGON":
                polygons[len(shapes)] = np.array([xs, ys]).T
            margin = path_width / 2 if keyword == "PATH" else 0.0
            box = min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin
            shapes.append(Shape(layer, box))
        shapes += [Shape(layer, box) for box in text.read_rectangles()]


def _parse_coordinates(keyword: str, arguments: list[str]) -> tuple[list[float], list[float]]:
    """Return the x and y values in the `arguments` of a RECT, PATH, POLYGON or VIA (`keyword`).

    If the shape is iterated, the values of its last repetition follow those of the first.
    """
    tokens = [token for token in map(str.upper, arguments) if token not in ("(", ")", "ITERATE")]
    while tokens[0] == "MASK":
        del tokens[:2]
    is_iterated = len(tokens) >= _STEP_PATTERN_LENGTH and tokens[-_STEP_PATTERN_LENGTH] == "DO"
    step_pattern = tokens[-_STEP_PATTERN_LENGTH:] if is_iterated else []
    end = 2 if keyword == "VIA" else len(tokens) - len(step_pattern)
    xs, ys = ([parse_number(token) for token in tokens[axis:end:2]] for axis in range(2))
    if is_iterated:
        _, column_count, _, row_count, _, x_step, y_step = step_pattern
        xs += [x + (parse_count(column_count) - 1) * parse_number(x_step) for x in xs]
        ys += [y + (parse_count(row_count) - 1) * parse_number(y_step) for y in ys]
    return xs, ys
