"""The reader of Bookshelf designs: ISPD 2005, ICCAD04, GSRC, MCNC and IBM-HB+."""

import math
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from ...core import limits
from ...core.design import Design
from ...core.errors import ChipplaceError
from ...core.floorplan import Floorplan
from ...core.geometry import Array
from ...core.netlist import Kind
from ..design_builder import DesignBuilder
from ..files import get_extension, strip_compression_suffix
from ..parsing.block_reader import NameIndex, open_tables
from ..parsing.diagnostics import ParseDiagnostics
from ..parsing.line_reader import (
    MAX_QUOTED_TOKEN_LENGTH,
    RecordError,
    add_path_to_errors,
    check_record_count,
    open_records,
    parse_count,
    parse_non_negative,
    parse_number,
)
from ..reader_options import ReaderOptions
from .floorplan_reader import (
    add_row_gap_blockages,
    infer_canvas,
    mark_macro_terminals,
    read_rows,
    read_shapes,
)
from .net_reader import read_nets, read_weights
from .pl import FIXED, FIXED_NI, MOVABLE, BookshelfRoundTripData, read_positions, skip_header

# The files that an `.aux` may list.
FILE_EXTENSIONS = (".nodes", ".blocks", ".nets", ".pl", ".scl", ".wts", ".shapes")

_MOVE_TYPES = {"": MOVABLE, "terminal": FIXED, "terminal_ni": FIXED_NI}
_RECTANGLE_COORDINATE_COUNT = 8  # an x and a y for each of four corners


def read_design(path: Path, options: ReaderOptions) -> Design:
    """Read a Bookshelf design.

    Args:
        path: the `.aux` file, or any other file of the design.
        options: `terminals="free"` makes each terminal with a nonzero area a movable macro.
    """
    free_terminals = options.terminals == "free"
    builder = DesignBuilder(strip_compression_suffix(path).stem)
    diagnostics = builder.diagnostics
    files = _find_design_files(path, diagnostics)
    nodes_path = files.get(".blocks") or files[".nodes"]
    check_record_count(nodes_path, limits.NODE_COUNT, header_pattern=r"uc(?:la|sc)\s|num[a-z]+\s*:")
    check_record_count(files[".nets"], limits.PIN_COUNT, header_pattern=r"ucla\s|n[a-z]+\s*:")

    rows = read_rows(files[".scl"], diagnostics) if ".scl" in files else None
    row_height = 0.0 if rows is None else float((rows[:, 3] - rows[:, 1]).min())
    if ".blocks" in files:
        _read_blocks(nodes_path, builder)
        move_types = np.zeros(len(builder.kind))
    else:
        move_types = _read_nodes(nodes_path, builder, row_height)
    non_blocking_nodes = _read_nets_and_positions(files, builder, nodes_path)
    move_types[non_blocking_nodes] = FIXED_NI
    shapes = read_shapes(files[".shapes"], builder) if ".shapes" in files else {}

    canvas = None if rows is None else np.hstack([rows[:, :2].min(0), rows[:, 2:4].max(0)])
    terminals = np.flatnonzero(move_types == FIXED)
    terminals = terminals[builder.get_sizes(terminals).prod(axis=1) > 0]
    is_macro = free_terminals | mark_macro_terminals(builder, terminals, canvas, row_height)
    np.asarray(builder.kind)[terminals[is_macro]] = Kind.MACRO
    np.asarray(builder.fixed)[terminals[is_macro]] = not free_terminals
    builder.check_positions(files.get(".pl", path))
    if canvas is None:
        canvas = infer_canvas(builder)
    else:
        diagnostics.record_note(
            f"the canvas is the rows' bounding box; nodes taller than {row_height:g} are macros"
        )

    names = tuple(builder.index)
    source = BookshelfRoundTripData(
        frozenset(names[node] for node in np.flatnonzero(move_types == FIXED_NI).tolist())
    )
    with add_path_to_errors(path):
        floorplan = Floorplan(tuple(canvas), shapes=_select_fixed_macro_shapes(shapes, builder))
        design = builder.build(floorplan, files=(path, *files.values()), source=source)
    design = design.with_provenance(checks_fixed_macros=False)
    if rows is None:
        return design
    allows_mirroring = rows[:, 6].all()
    unmirrored = () if allows_mirroring else tuple(compress(names, design.soft.tolist()))
    design = design.with_floorplan(rows=rows[:, :6], unmirrored=unmirrored)
    return add_row_gap_blockages(design, rows[:, :4], np.flatnonzero(move_types))


def _select_fixed_macro_shapes(
    shapes: dict[str, Array], builder: DesignBuilder
) -> dict[str, Array]:
    """Return the entries of `shapes` for the fixed macros in `builder`.

    A movable macro is modeled by its bounding box, which is recorded as a note.
    """
    macro_names = [name for name in shapes if builder.kind[builder.index[name]] == Kind.MACRO]
    fixed_shapes = {
        name: shapes[name] for name in macro_names if builder.fixed[builder.index[name]]
    }
    if movable_count := len(macro_names) - len(fixed_shapes):
        builder.diagnostics.record_note(
            f"{movable_count} movable macros are not rectangular: their bounding boxes are used"
        )
    return fixed_shapes


def _find_design_files(path: Path, diagnostics: ParseDiagnostics) -> dict[str, Path]:
    """Return the files of the design that `path` belongs to, by extension.

    They are those that the `.aux` lists or, without one, those with the stem of `path`. A file with
    a matching stem that the `.aux` omits is recorded in `diagnostics`; for a `.scl` it is an error.
    """
    # The order is reversed so that an uncompressed file overrides its compressed copy.
    siblings = {
        strip_compression_suffix(file).name.lower(): file
        for file in sorted(path.parent.iterdir())[::-1]
    }
    path_stem = strip_compression_suffix(path).stem.lower()
    aux_path = path if get_extension(path) == ".aux" else siblings.get(path_stem + ".aux")
    files = _read_aux(aux_path, siblings) if aux_path else {}
    if get_extension(path) in FILE_EXTENSIONS:
        files[get_extension(path)] = path
    stems = {path_stem, *(strip_compression_suffix(file).stem.lower() for file in files.values())}
    same_stem_files = {
        extension: siblings[stem + extension]
        for stem in sorted(stems)
        for extension in FILE_EXTENSIONS
        if stem + extension in siblings
    }
    if not aux_path:
        files = same_stem_files | files
    if ".nets" not in files or not {".nodes", ".blocks"} & set(files):
        raise ChipplaceError(
            f"{aux_path or path}: a Bookshelf design needs a .nets and a .nodes or .blocks file"
        )
    for extension in (".scl", ".pl", ".wts", ".shapes"):
        if aux_path and extension in same_stem_files and extension not in files:
            unlisted_name = same_stem_files[extension].name
            if extension == ".scl":
                raise ChipplaceError(
                    f"{aux_path} does not list {unlisted_name}, which is in the same directory: "
                    "list it, or move it away"
                )
            diagnostics.record_missing(
                f"{aux_path.name} does not list {unlisted_name}, "
                "so that file in the same directory is ignored",
                may_be_truncated=True,
            )
    return files


def _read_aux(aux_path: Path, siblings: dict[str, Path]) -> dict[str, Path]:
    """Return the files that `aux_path` lists, by extension.

    A name that does not exist as spelled is looked up in `siblings`, which has the directory's
    files by lowercase name without a compression suffix.
    """
    files = {}
    with open_records(aux_path) as records:
        for tokens in records:
            for name in " ".join(tokens).split(":")[-1].split():
                if get_extension(Path(name)) in FILE_EXTENSIONS:
                    listed_path = aux_path.parent / name
                    file = listed_path if listed_path.is_file() else siblings.get(name.lower())
                    if file is None:
                        raise RecordError(f"the listed file {name} does not exist")
                    files[get_extension(file)] = file
    return files


def _parse_node(tokens: list[str]) -> tuple[float, float, int]:
    """Return the width, height and move type in the `tokens` of a `.nodes` record."""
    width, height = parse_non_negative(tokens[1]), parse_non_negative(tokens[2])
    terminal_flag = tokens[3].lower() if len(tokens) > 3 else ""
    if terminal_flag not in _MOVE_TYPES:
        raise RecordError(
            f"expected terminal or terminal_NI, found {tokens[3][:MAX_QUOTED_TOKEN_LENGTH]!r}"
        )
    return width, height, _MOVE_TYPES[terminal_flag]


def _read_nodes(path: Path, builder: DesignBuilder, row_height: float) -> Array:
    """Add the nodes in the `.nodes` file `path` to `builder`, and return their move types.

    Terminals are added as ports. Other nodes are macros if taller than `row_height`, else cells.
    """
    declared_counts: dict[str, int] = {}
    move_type_blocks = [np.zeros(0)]
    with open_tables(
        path,
        partial(skip_header, declared_counts=declared_counts),
        is_complete=lambda tokens: tokens[-1].lower() == "terminal_ni",
    ) as tables:
        for table in tables:
            values = table.parse_rows(table.rows, _parse_node, column_count=3)
            sizes = values[:, :2]
            move_types = values[:, 2]
            kinds = np.where(sizes[:, 1] > row_height, Kind.MACRO, Kind.CELL)
            kinds = np.where(move_types, Kind.PORT, kinds)
            first_node = len(builder.kind)
            has_unique_names = builder.add_nodes(table.decode_names(), kinds, sizes)
            if not has_unique_names:
                # A duplicate name keeps its first position in the dict but has its last index.
                duplicate_node = next(
                    node for position, node in enumerate(builder.index.values()) if node != position
                )
                name = table.read_row(table.rows[duplicate_node - first_node])[0]
                raise RecordError(f"duplicate node name {name!r}")
            move_type_blocks.append(move_types)
    actual_counts = {"nodes": len(builder.kind), "terminals": builder.kind.count(Kind.PORT)}
    builder.diagnostics.compare_counts(path, declared_counts, actual_counts)
    return np.concatenate(move_type_blocks)


def _read_blocks(path: Path, builder: DesignBuilder) -> None:
    """Add the terminals, soft blocks and hard blocks in the `.blocks` file `path` to `builder`."""
    declared_counts: dict[str, int] = {}
    with open_records(path, is_complete=lambda tokens: len(tokens) != 3) as records:
        for name, *fields in skip_header(records, declared_counts):
            block_type = fields[0].lower()
            if block_type == "terminal":
                builder.add_node(name, Kind.PORT)
            elif block_type == "softrectangular":
                side = math.sqrt(parse_non_negative(fields[1]))
                builder.add_node(name, Kind.CLUSTER, side, side)
            elif block_type == "hardrectilinear":
                _add_hard_block(builder, name, fields)
            else:
                raise RecordError(f"unknown block type {fields[0][:MAX_QUOTED_TOKEN_LENGTH]!r}")
    actual_counts = {
        "softrectangularblocks": builder.kind.count(Kind.CLUSTER),
        "hardrectilinearblocks": builder.kind.count(Kind.MACRO),
        "terminals": builder.kind.count(Kind.PORT),
    }
    builder.diagnostics.compare_counts(path, declared_counts, actual_counts)
    if Kind.CLUSTER in builder.kind:
        builder.diagnostics.record_note(
            "soft blocks are modeled as square clusters of standard cells"
        )


def _add_hard_block(builder: DesignBuilder, name: str, fields: list[str]) -> None:
    """Add the macro `name` to `builder`, with the size of its polygon's bounding box.

    `fields` are the tokens of `hardrectilinear <corner count> (x, y) (x, y) ...`.
    """
    coordinates = [parse_number(token) for token in re.findall(r"[^\s(),]+", " ".join(fields[2:]))]
    if (
        len(coordinates) < _RECTANGLE_COORDINATE_COUNT
        or len(coordinates) != 2 * parse_count(fields[1])
        or not fields[-1].endswith(")")
    ):
        raise RecordError(f"{name!r} must list its {fields[1]} declared corners, and at least 4")
    width, height = np.ptp(np.reshape(coordinates, (-1, 2)), axis=0)
    builder.add_node(name, Kind.MACRO, width, height)
    if len(coordinates) > _RECTANGLE_COORDINATE_COUNT:
        builder.diagnostics.record_note(f"{name} is not rectangular: its bounding box is used")


def _read_nets_and_positions(
    files: dict[str, Path], builder: DesignBuilder, nodes_path: Path
) -> Array:
    """Read the `.nets`, `.wts` and `.pl` among `files` into `builder`; return the FIXED_NI nodes.

    The `.pl` is read in a second thread, which is safe because it fills different buffers.
    `nodes_path` is the file of the nodes, for error messages.
    """
    name_index = NameIndex(builder.index)
    with ThreadPoolExecutor(1) as pool:
        pl_future = None
        if ".pl" in files:
            pl_future = pool.submit(_read_pl, files[".pl"], builder, name_index, nodes_path)
        read_nets(files[".nets"], builder, name_index, nodes_path)
        if ".wts" in files:
            read_weights(files[".wts"], builder)
        return pl_future.result() if pl_future else np.zeros(0, int)


def _read_pl(path: Path, builder: DesignBuilder, name_index: NameIndex, nodes_path: Path) -> Array:
    """Apply the `.pl` file `path` to `builder`, and return the indices of its FIXED_NI nodes.

    `name_index` looks up the nodes, and `nodes_path` is their file, for error messages.
    """
    nodes, centres, orientations, move_types = read_positions(
        path,
        find_nodes=name_index.find_indices,
        sizes=builder.get_sizes(slice(None)),
        on_unknown_node=lambda name: builder.get_node_index(name, nodes_path),
        is_complete=lambda tokens: tokens[-1].upper().endswith("_NI"),
    )
    np.asarray(builder.x)[nodes], np.asarray(builder.y)[nodes] = centres.T
    np.asarray(builder.orientation)[nodes] = orientations
    np.asarray(builder.fixed)[nodes] |= move_types != MOVABLE
    non_blocking_nodes = nodes[move_types == FIXED_NI]
    np.asarray(builder.kind)[non_blocking_nodes] = Kind.PORT
    return non_blocking_nodes
