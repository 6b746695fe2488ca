"""The table of file formats, and the selection of a format by a file's suffix.

To add a format, write a module with its readers and writer, and add a row to `FORMATS`. Loading,
saving, the search of a directory, the checks of load options and their messages all use the table.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from ..core.design import Design, Placement
from ..core.errors import ChipplaceError, StrPath, check_type
from . import gate_matrix, qaplib, tcl
from .bookshelf import design_reader as bookshelf_reader
from .bookshelf import pl
from .circuit_training import netlist_reader, plc
from .files import find_files, find_single_file, has_suffix
from .lefdef import def_placement_reader, def_reader, def_writer
from .placement_records import PlacementRecords, build_placement
from .reader_options import ReaderOptions


@dataclass(frozen=True)
class Format:
    """A file format. Each of its readers and its writer is optional.

    Suffixes are lowercase, and exclude `.gz` and `.xz`.

    Attributes:
        name: the format's name in messages.
        design_suffixes: those of a design's main file, in order of precedence within a directory.
        auxiliary_suffixes: those of a design's other files, which `read_design` also accepts.
        read_design: returns the design that a file belongs to.
        load_options: the fields of `ReaderOptions` that `read_design` uses.
        applies_canvas: whether `read_design` builds the floorplan from the `canvas` option.
            Otherwise `load_design` replaces the canvas after reading.
        placement_suffix: that of a placement file.
        read_placement: returns the positions that a file gives the nodes of a design.
        format_placement: returns the text of a placement file.
        check_design: raises ChipplaceError if `format_placement` cannot represent a design.
            Its result is ignored.
    """

    name: str
    design_suffixes: tuple[str, ...] = ()
    auxiliary_suffixes: tuple[str, ...] = ()
    read_design: Callable[[Path, ReaderOptions], Design] | None = None
    load_options: tuple[str, ...] = ()
    applies_canvas: bool = False
    placement_suffix: str = ""
    read_placement: Callable[[Design, Path], PlacementRecords] | None = None
    format_placement: Callable[[Placement], str] | None = None
    check_design: Callable[[Design], object] | None = None


def _read_verilog_design(path: Path, options: ReaderOptions) -> Design:
    """Read the Verilog design `path` with `options`. The reader imports pyslang, which is slow."""
    from .verilog import design_reader

    return design_reader.read_design(path, options)


# If a directory has the main files of several formats, the first row takes precedence.
FORMATS = (
    Format(
        "Bookshelf",
        design_suffixes=(".aux", ".nets"),
        auxiliary_suffixes=bookshelf_reader.FILE_EXTENSIONS,
        read_design=bookshelf_reader.read_design,
        load_options=("terminals",),
        placement_suffix=".pl",
        read_placement=pl.read_placement,
        format_placement=pl.format_placement,
        check_design=pl.check_design,
    ),
    Format(
        "Circuit Training",
        design_suffixes=netlist_reader.NETLIST_SUFFIXES,
        auxiliary_suffixes=(".plc",),
        read_design=netlist_reader.read_design,
        load_options=("plc", "canvas"),
        placement_suffix=".plc",
        read_placement=plc.read_placement,
        format_placement=plc.format_placement,
        check_design=plc.get_round_trip_data,
    ),
    Format(
        "LEF/DEF",
        design_suffixes=(".def",),
        read_design=def_reader.read_design,
        load_options=("lef", "terminals"),
        placement_suffix=".def",
        read_placement=def_placement_reader.read_placement,
        format_placement=def_writer.format_placement,
        check_design=def_writer.get_round_trip_data,
    ),
    Format(
        "Verilog",
        design_suffixes=(".v",),
        read_design=_read_verilog_design,
        load_options=("lef", "floorplan", "top", "canvas", "liberty"),
        applies_canvas=True,
    ),
    Format("OpenROAD", placement_suffix=".tcl", format_placement=tcl.format_placement),
    Format(
        "QAPLIB",
        design_suffixes=(".dat",),
        read_design=qaplib.read_design,
        placement_suffix=".sln",
        read_placement=qaplib.read_placement,
    ),
    Format("Gate matrix", design_suffixes=(".gatematrix",), read_design=gate_matrix.read_design),
)


def _list_design_suffixes() -> list[str]:
    """Return the suffixes of every format's main design file, in order of precedence."""
    return [suffix for file_format in FORMATS for suffix in file_format.design_suffixes]


def contains_design(directory: Path) -> bool:
    """Return whether `directory` has the main file of a design."""
    return bool(find_files(directory, _list_design_suffixes()))


def check_reader_options(options: ReaderOptions, supported: Collection[str], subject: str) -> None:
    """Raise ChipplaceError if `options` sets a format-specific option that is not `supported`.

    `subject` names the design in the message.
    """
    for option in options.list_format_specific():
        if option not in supported:
            names = [row.name for row in FORMATS if option in row.load_options]
            raise ChipplaceError(
                f"the option {option} does not apply to {subject}: "
                f"it is for reading {' or '.join(names)} files"
            )


def read_design(path: Path, options: ReaderOptions) -> tuple[Design, Format]:
    """Read a design in any format, and return it with that format.

    Args:
        path: a design file, or a directory that contains exactly one design.
        options: the load options. Those that do not apply to the format are rejected.
    """
    if path.is_dir():
        path = find_single_file(path, _list_design_suffixes())
    for file_format in FORMATS:
        suffixes = file_format.design_suffixes + file_format.auxiliary_suffixes
        if file_format.read_design and has_suffix(path, suffixes):
            check_reader_options(options, file_format.load_options, str(path))
            design = file_format.read_design(path, options)
            if options.terminals == "free":
                design = design.labelled("terminals freed")
            return design, file_format
    raise ChipplaceError(
        f"{path}: unknown design format; expected one of {', '.join(_list_design_suffixes())}"
    )


def load_placement(design: Design, path: StrPath, *, partial: bool = False) -> Placement:
    """Read a placement of `design` from a .pl, .plc, .def or QAPLIB .sln file.

    The file must place every movable macro, and either all standard cells and clusters or none.
    If it places none, they keep their positions in `design`.

    Args:
        design: the design whose nodes the file lists.
        path: the placement file. Its extension selects the format.
        partial: accept a file that omits movable nodes, and leave those nodes unplaced (NaN).

    Raises:
        ChipplaceError: if the file is unreadable or malformed, or incomplete without `partial`.
    """
    file = Path(path).expanduser()
    check_type("design", design, Design)
    readers = {row.placement_suffix: row.read_placement for row in FORMATS if row.read_placement}
    for suffix, read_placement in readers.items():
        if has_suffix(file, suffix):
            return build_placement(design, read_placement(design, file), file, partial)
    raise ChipplaceError(f"{file}: unknown placement format; expected one of {', '.join(readers)}")


def select_writer(design: Design, path: Path) -> Callable[[Placement], str]:
    """Return the function that formats a placement of `design` for the file `path`.

    Raises:
        ChipplaceError: if no format has the suffix of `path`, or it cannot represent `design`.
    """
    for file_format in FORMATS:
        if file_format.format_placement and has_suffix(path, file_format.placement_suffix):
            if file_format.check_design:
                file_format.check_design(design)
            return file_format.format_placement
    suffixes = [row.placement_suffix for row in FORMATS if row.format_placement]
    raise ChipplaceError(f"cannot write {path}: the extension must be one of {', '.join(suffixes)}")
