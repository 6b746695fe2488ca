"""Reader for Verilog designs: the netlist is merged into a floorplan DEF, which is then read."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...core.design import Design
from ...core.errors import ChipplaceError
from ...core.floorplan import generate_rows
from ...core.geometry import ORIENTATIONS, Box
from ...core.hierarchical_names import escape_identifier
from ...core.library import Library, Master
from ..files import strip_compression_suffix
from ..lefdef.def_reader import DefReader
from ..lefdef.def_text import DefText
from ..lefdef.lef_reader import read_library
from ..reader_options import ReaderOptions
from .flattening import FlatNetlist
from .floorplan_writer import merge_netlist
from .parser import read_netlist

_DEFAULT_UNITS = 1000  # database units per micron, if no LEF states them
_SITE_TOLERANCE = 1e-9  # floating-point error that is not rounded up, in sites


def read_design(path: Path, options: ReaderOptions) -> Design:
    """Read a gate-level Verilog design.

    Args:
        path: the netlist.
        options: `lef` defines its masters, and `liberty` may declare the bit order of their buses.
            Exactly one of `floorplan` and `canvas`, the core in microns, must be set. Without
            `top`, the top module is the only one that is not instantiated.
    """
    lef, canvas, floorplan = options.lef, options.canvas, options.floorplan
    if not lef or (canvas is None) == (floorplan is None):
        raise ChipplaceError(
            f"{path}: a Verilog design needs `lef`, and either `canvas` or `floorplan`; "
            f"got {len(lef)} LEF files, canvas={canvas} and floorplan={floorplan}"
        )
    library = read_library(lef)
    netlist = read_netlist(path, library, options.liberty, options.top)
    floorplan_text = None if floorplan else _format_empty_floorplan(netlist, library, canvas)
    # Parse the floorplan before merging, so that errors report its original line numbers.
    floorplan_reader = DefReader(DefText(floorplan or path, floorplan_text), library)
    floorplan_reader.parse_statements()
    floorplan_reader.resolve_regions()
    merged_text = DefText(floorplan or path, merge_netlist(floorplan_reader, netlist))
    reader = DefReader(merged_text, library)
    for master, bus in netlist.assumed_buses:
        reader.diagnostics.record_note(
            f"the bus {bus} of {master} is assumed to have descending bit order: "
            "pass `liberty` to use its declared order"
        )
    for module in netlist.empty_modules:
        reader.diagnostics.record_note(
            f"the module {module} is empty and has no LEF master, so it has no area"
        )
    design = reader.read_design([*lef, path] if floorplan else lef, tuple(netlist.assumed_buses))
    return replace(design, name=strip_compression_suffix(path).stem)


def _format_empty_floorplan(netlist: FlatNetlist, library: Library, core: Box | None) -> str:
    """Return a DEF for `netlist` with a die, rows over `core`, and the tracks of `library`.

    The die's margins above and right of the core equal those below and left of it.
    """
    assert core is not None
    site = _select_site(netlist, library)
    units = library.units or _DEFAULT_UNITS
    die_lower = [min(core[axis], 0) for axis in range(2)]
    die_upper = [core[2 + axis] + max(core[axis], 0) for axis in range(2)]
    die = die_lower + die_upper
    lower_point = _format_lengths(units, *die_lower)
    upper_point = _format_lengths(units, *die_upper)
    lines = [
        "VERSION 5.8 ;",
        'DIVIDERCHAR "/" ;',
        'BUSBITCHARS "[]" ;',
        f"DESIGN {escape_identifier(netlist.top)} ;",
        f"UNITS DISTANCE MICRONS {units} ;",
        f"DIEAREA ( {lower_point} ) ( {upper_point} ) ;",
        *_format_rows(site, core, die, units),
        *_format_tracks(library, die, units),
        "END DESIGN",
    ]
    return "\n".join(lines) + "\n"


def _select_site(netlist: FlatNetlist, library: Library) -> Master:
    """Return the smallest core site of `library` as tall as the shortest master of `netlist`.

    If no site has that height, return the smallest core site.
    """
    heights = [library.masters[name].size[1] for name in set(netlist.instances.values())]
    sites = library.list_core_sites()
    if not sites or not library.layers:
        raise ChipplaceError(
            f"{library.file_names}: no SITE or no routing LAYER; add the technology LEF to `lef`"
        )
    matching_sites = [site for site in sites if math.isclose(site.size[1], min(heights, default=0))]
    return min(matching_sites or sites, key=lambda site: site.size[::-1])


def _format_rows(site: Master, core: Box, die: list[float], units: int) -> Iterator[str]:
    """Yield ROW statements of `site` that fill `core`, with `units` database units per micron.

    Rows start an integer number of sites from the corner of `die`, as the tracks do.
    """
    site_width, site_height = site.size
    x, y = (
        die[axis] + math.ceil((core[axis] - die[axis]) / step - _SITE_TOLERANCE) * step
        for axis, step in enumerate(site.size)
    )
    if not (x + site_width <= core[2] and y + site_height <= core[3] < math.inf):
        raise ChipplaceError(
            f"canvas {core} must be finite and hold at least one site of "
            f"{site_width:g} x {site_height:g} microns"
        )
    rows = generate_rows((x, y, *core[2:]), site_width, site_height, True)
    for index, (x0, y0, x1, _, step, orientation) in enumerate(rows):
        position = f"{_format_lengths(units, x0, y0)} {ORIENTATIONS[int(orientation)]}"
        repetition = f"DO {round((x1 - x0) / step)} BY 1 STEP {_format_lengths(units, step)} 0"
        yield f"ROW row_{index} {site.name} {position} {repetition} ;"


def _format_tracks(library: Library, die: list[float], units: int) -> Iterator[str]:
    """Yield TRACKS statements over `die` for the layers of `library`, at `units` per micron."""
    for name, layer in library.layers.items():
        for axis, pitch in enumerate(layer.pitch):
            if pitch:
                start = die[axis] + (layer.offset[axis] or pitch)
                track_count = math.ceil((die[2 + axis] - start) / pitch)
                position = f"{'XY'[axis]} {_format_lengths(units, start)}"
                repetition = f"DO {track_count} STEP {_format_lengths(units, pitch)}"
                yield f"TRACKS {position} {repetition} LAYER {name} ;"


def _format_lengths(units: int, *lengths: float) -> str:
    """Return `lengths`, in microns, as space-separated integers at `units` per micron."""
    return " ".join(str(round(length * units)) for length in lengths)
