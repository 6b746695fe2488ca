"""The interface of Liberty libraries: their units, and each cell's pins and buses.

OpenSTA reads the delay tables and reports syntax errors, so neither is examined here.
"""

import hashlib
import re
from collections.abc import Collection, Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..core.errors import ChipplaceError
from ..core.hierarchical_names import make_index_range, normalize_pin_name
from .files import read_text

# Group 1 is the text up to a comment. Comment markers inside strings are text.
_TEXT_AND_COMMENT = re.compile(
    r'((?:[^"/]++|"[^"]*+"?|/(?![*/]))*+)(?:/\*.*?(?:\*/|\Z)|//[^\n]*+|\Z)', re.DOTALL
)
_UNIT = re.compile(
    r"(time|capacitive_load|pulling_resistance)_unit\s*[:(]\s*\"?([\d.]+)[\s,\"]*([A-Za-z]+)"
)
_QUANTITIES = {"time": "time", "capacitive_load": "capacitance", "pulling_resistance": "resistance"}
_SI_PREFIXES = {"k": 1e3, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}


def _compile_group_pattern(keyword: str, suffix: str = r"[\s\\]*\{") -> re.Pattern[str]:
    """Compile a pattern for `keyword (arguments)` followed by the pattern `suffix`.

    Group 1 is the arguments. The pattern starts with a literal, which makes searching fast.
    """
    return re.compile(rf"{keyword}(?<!\w{keyword})\s*\(([^()]*)\){suffix}")


_CELL, _PIN, _SUPPLY_PIN, _BUS = map(_compile_group_pattern, ("cell", "pin", "pg_pin", "bus"))
_BUNDLE_MEMBERS = _compile_group_pattern("members", "")
_TYPE = _compile_group_pattern("type", r"[\s\\]*\{([^{}]*)\}")


class LibertyCell(NamedTuple):
    """The ports of one cell.

    Attributes:
        path: the file that defines it.
        pins: the signal pins' names as the file spells them, by `normalize_pin_name`.
        buses: the indices of each bus, from `bit_from` to `bit_to`.
        supply_pins: the names of its `pg_pin` groups.
        digest: the SHA-256 of its definition, without whitespace and comments.
    """

    path: Path
    pins: dict[str, str]
    buses: dict[str, range]
    supply_pins: frozenset[str]
    digest: str


class LibertyFile(NamedTuple):
    """One library.

    Attributes:
        path: the file that it was read from.
        digest: the SHA-256 of its text, without comments.
        units: the stated unit of "time", "capacitance" and "resistance", as an SI scale.
        cells: the requested cells that it defines, by name.
    """

    path: Path
    digest: str
    units: dict[str, float]
    cells: dict[str, LibertyCell]


def read_liberty(path: Path, cell_names: Collection[str]) -> LibertyFile:
    """Read the units of the library at `path`, and those of its cells that `cell_names` lists."""
    return parse_liberty(path, read_text(path), cell_names)


def parse_liberty(path: Path, text: str, cell_names: Collection[str]) -> LibertyFile:
    """Parse the units and the cells `cell_names` in `text`, the content of the file `path`."""
    text = " ".join(_TEXT_AND_COMMENT.findall(text))
    headers = list(_CELL.finditer(text))
    bus_types = _read_bus_types(text)
    cells = {}
    for header, next_header in pairwise([*headers, None]):
        assert header is not None
        name = header[1].strip('" \t\n')
        if name in cell_names:
            body = text[header.end() : next_header.start() if next_header else None]
            cells[name] = _read_cell(path, body, bus_types | _read_bus_types(body))
    units = {}
    preamble_end = headers[0].start() if headers else 0
    for attribute, factor, unit in _UNIT.findall(text, 0, preamble_end):
        scale = float(factor) * _SI_PREFIXES.get(unit[0].lower(), 1)
        units[_QUANTITIES[attribute]] = float(f"{scale:.6g}")  # Round off floating-point error.
    return LibertyFile(path, _hash_text(text), units, cells)


def merge_cells(libraries: Iterable[LibertyFile]) -> dict[str, LibertyCell]:
    """Return the cells of all `libraries`. A cell with two different definitions is an error."""
    cells: dict[str, LibertyCell] = {}
    for library in libraries:
        for name, cell in library.cells.items():
            first_cell = cells.setdefault(name, cell)
            if first_cell.digest != cell.digest:
                raise ChipplaceError(
                    f"{first_cell.path} and {cell.path} define the cell {name!r} differently: "
                    "`liberty` must list the files of one corner"
                )
    return cells


def _read_bus_types(text: str) -> dict[str, range]:
    """Return the bit indices of each `type` group in `text`, by type name."""
    types = {}
    for name, body in _TYPE.findall(text):
        bounds = dict(re.findall(r'bit_(from|to)\s*:\s*"?(-?\d{1,9})', body))
        first, last = int(bounds.get("from", 0)), int(bounds.get("to", 0))
        types[name.strip('" \t\n')] = make_index_range(first, last)
    return types


def _read_cell(path: Path, body: str, bus_types: dict[str, range]) -> LibertyCell:
    """Return the cell whose group in the file `path` is `body`. Its buses have `bus_types`."""
    buses: dict[str, range] = {}
    for header in _BUS.finditer(body):
        bus_type = re.compile(r'bus_type\s*:\s*"?([^\s";]+)').search(body, header.end())
        if bus_type and bus_type[1] in bus_types:
            buses |= dict.fromkeys(_split_names([header[1]]), bus_types[bus_type[1]])
    pin_names = _split_names(_PIN.findall(body) + _BUNDLE_MEMBERS.findall(body))
    return LibertyCell(
        path,
        {normalize_pin_name(name): name for name in pin_names},
        buses,
        frozenset(_split_names(_SUPPLY_PIN.findall(body))),
        _hash_text("".join(body.split()).rstrip("}")),
    )


def _split_names(argument_lists: list[str]) -> list[str]:
    """Return the unquoted names in `argument_lists`, each a comma-separated string."""
    return re.findall(r'[^\s,"]+', " ".join(argument_lists))


def _hash_text(text: str) -> str:
    """Return the SHA-256 of `text`, in hexadecimal."""
    return hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()
