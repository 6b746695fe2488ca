"""Loading a design from a path, a catalog name or a generator name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from ..core.design import Design
from ..core.errors import ChipplaceError, StrPath, check_choice
from ..io.files import get_extension
from ..io.formats import Format, check_reader_options, contains_design, read_design
from ..io.reader_options import ReaderOptions
from ..macro_legalization.orientation_selection import drop_infeasible_soft_constraints
from . import catalog, load_options, suites


def load_design(
    design: Design | StrPath = "tutorial",
    *,
    std_cells: str | None = None,
    macros: str = "place",
    target_density: float | None = None,
    canvas: Sequence[float] | None = None,
    whitespace: float | None = None,
    halo: float | None = None,
    channel: float | None = None,
    lef: StrPath | Sequence[StrPath] = (),
    floorplan: StrPath | None = None,
    top: str | None = None,
    plc: StrPath | None = None,
    terminals: str = "fixed",
    ports: str = "keep",
    pins: str = "all",
    net_weights: Mapping[str, float] | None = None,
    liberty: StrPath | Sequence[StrPath] = (),
    sdc: StrPath | None = None,
    wire_rc: Sequence[float] | None = None,
    black_box: str | Sequence[str] = (),
) -> Design:
    """Load a design and apply the options that define its problem. Lengths are in its files' units.

    Args:
        design: a path to a file or directory, the name of a catalog or generated design, or a
            Design to apply the options to.
        std_cells: "place" the standard cells after the macros (the default), keep them "fixed" at
            their positions in the file, or "ignore" them.
        macros: "fixed" keeps the macros at their positions in the file, so only cells are placed.
        target_density: the maximum fraction of any part of the free area that standard cells
            should fill.
        canvas: (width, height) or (x0, y0, x1, y1), which overrides the file's canvas.
        whitespace: makes the canvas a square of (1 + whitespace) x the blocks' area, and scales
            the pad positions to it.
        halo: the minimum clearance on all four sides of each macro. A larger halo in the files
            takes precedence.
        channel: for LEF/DEF, the width of the routing channel in front of a macro's pins, which
            overrides the width derived from the pin count.
        lef: the LEF files of a DEF or Verilog design.
        floorplan: a DEF with the rows, pins and rules of a Verilog design, instead of `canvas`.
        top: the top module of a Verilog design, if it is ambiguous.
        plc: the .plc with a Circuit Training netlist's settings and positions.
        terminals: "free" makes Bookshelf terminals movable macros, as the RL papers do, and
            likewise a DEF's FIXED macros.
        ports: "ignore" removes the ports (IO pins) from the nets.
        pins: "first" keeps one pin per node per net, as the RL papers do.
        net_weights: new net weights, by net name.
        liberty: the Liberty files, in any order. They declare the bit order of a Verilog design's
            buses. Timing requires them, together with `sdc` and `wire_rc`.
        sdc: the file of timing constraints.
        wire_rc: the wire resistance and capacitance, in kilohms and femtofarads per micron.
        black_box: the masters to time without a Liberty model. No path passes through them.
    """
    check_choice("terminals", terminals, ("fixed", "free"))
    if not isinstance(design, Design | str | PathLike):
        raise ChipplaceError(f"design must be a name, a path or a Design, got {design!r:.80}")
    liberty_paths = _expand_paths(liberty)
    reader_options = ReaderOptions(
        lef=_expand_paths(lef),
        floorplan=_expand_path(floorplan) if floorplan else None,
        top=top or None,
        plc=_expand_path(plc) if plc else None,
        terminals=terminals,
        canvas=None if canvas is None else load_options.parse_canvas(canvas, np.zeros(2)),
        liberty=liberty_paths,
    )
    loaded, file_format = _resolve_design(design, reader_options)
    reader_uses_liberty = False
    if file_format is None:
        check_reader_options(reader_options, (), loaded.name)
    else:
        reader_uses_liberty = "liberty" in file_format.load_options
        if file_format.applies_canvas:
            canvas = None
        if liberty_paths and loaded.name == design and loaded.name in catalog.DESIGNS:
            liberty_paths += _list_catalog_files(loaded.name, ".lib")

    loaded = load_options.apply_netlist_options(loaded, std_cells, ports, pins)
    loaded = load_options.apply_canvas_options(loaded, canvas, whitespace, halo)
    loaded = load_options.apply_cell_options(loaded, macros, target_density)
    loaded = load_options.apply_channel_option(loaded, channel)
    if sdc or wire_rc is not None or black_box or (liberty_paths and not reader_uses_liberty):
        sdc_path = _expand_path(sdc) if sdc else None
        loaded = load_options.add_timing(loaded, liberty_paths, sdc_path, wire_rc, black_box)
    elif liberty_paths:
        loaded = loaded.with_provenance(files=(*loaded.provenance.files, *liberty_paths))
    if loaded is not design:
        loaded = drop_infeasible_soft_constraints(loaded)
    return loaded.reweighted(net_weights) if net_weights else loaded


def _expand_path(path: StrPath) -> Path:
    """Return `path` as a Path, with a leading `~` expanded."""
    return Path(path).expanduser()


def _expand_paths(paths: StrPath | Sequence[StrPath]) -> tuple[Path, ...]:
    """Return `paths`, a single path or a sequence of them, as a tuple with each `~` expanded."""
    if isinstance(paths, str | PathLike):
        return (_expand_path(paths),)
    return tuple(_expand_path(path) for path in paths)


def _resolve_design(
    design: Design | StrPath, options: ReaderOptions
) -> tuple[Design, Format | None]:
    """Return the design that `design` refers to, and its format if it was read with `options`.

    `design` is a Design, a path, or else a generator or catalog name.
    """
    if isinstance(design, Design):
        return design, None
    path = _expand_path(design)
    # An output directory that happens to be called "nug30" must not shadow the catalog's design.
    is_design_path = path.is_file() or (path.is_dir() and contains_design(path))
    if isinstance(design, str) and not is_design_path:
        if generated_design := suites.generate_design(design):
            return generated_design, None
        if design in catalog.DESIGNS:
            return _load_catalog_design(design, options)
    if not path.exists():
        raise ChipplaceError(f"{design} is neither a file nor a name that `chipplace fetch` lists")
    return read_design(path, options)


def _list_catalog_files(name: str, extension: str) -> tuple[Path, ...]:
    """Return the files with `extension` that belong to the catalog design `name`."""
    files = catalog.locate_design_files(name)
    return tuple(file for file in files if get_extension(file) == extension)


def _load_catalog_design(name: str, options: ReaderOptions) -> tuple[Design, Format]:
    """Read the catalog design `name`, and return it with its format.

    The LEF files, Liberty files and core area of its entry supplement `options`.
    """
    entry = catalog.DESIGNS[name]
    main_file = catalog.locate_design_files(name)[0]
    catalog_lef = _list_catalog_files(name, ".lef")
    if library_name := entry.get("library"):
        if not options.lef:
            raise ChipplaceError(
                f"{name} needs the {library_name} library, whose license excludes it from the "
                "catalog: pass its LEF file as `lef`"
            )
        lef = options.lef + catalog_lef
    else:
        lef = options.lef or catalog_lef
    canvas = options.canvas
    if "core" in entry and not options.floorplan:
        canvas = canvas or load_options.parse_canvas(entry["core"], np.zeros(2))
    liberty = options.liberty + _list_catalog_files(name, ".lib")
    options = options._replace(lef=lef, canvas=canvas, liberty=liberty)
    design, file_format = read_design(main_file, options)
    design = replace(load_design(design, **entry.get("options", {})), name=name)
    return design.with_provenance(best_known=entry.get("best_known")), file_format
