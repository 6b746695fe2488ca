"""The Design, a netlist on a floorplan; its Provenance; and the Placement of its nodes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numpy as np

from . import limits
from .entry_points import load_entry_point
from .errors import ChipplaceError, StrPath, check_choice, check_non_negative
from .floorplan import Floorplan, Routing
from .geometry import (
    Array,
    compute_oriented_sizes,
    drop_empty_boxes,
    expand_boxes,
    make_centred_boxes,
)
from .library_data import LibraryData
from .netlist import Kind, Netlist
from .node_rules import NodeRules
from .timing_setup import TimingSetup

Value = TypeVar("Value")

# The default Routing, for a design whose files specify none.
_DEFAULT_GRID_SIDE = 32  # Grid cells along the canvas's longer side.
_DEFAULT_CAPACITY_FACTOR = 4  # Capacity of a cut across the canvas, per unit of total net weight.
_DEFAULT_MACRO_BLOCKAGE = 0.6  # Fraction of the routing capacity that a macro blocks.


class _DelegatedAttribute(Generic[Value]):
    """A descriptor that reads the same-named attribute from the Design's field `field_name`."""

    def __init__(self, field_name: str) -> None:
        self.field_name = field_name

    def __set_name__(self, owner: type, attribute_name: str) -> None:
        self.attribute_name = attribute_name

    def __get__(self, design: "Design | None", owner: type) -> Value:
        if design is None:
            return cast(Value, self)
        return getattr(getattr(design, self.field_name), self.attribute_name)


class RoundTripData:
    """The base class of what a format's reader keeps for that format's placement files.

    Each format defines its own subclass. Costs, routing and timing read none of them.
    """


@dataclass(frozen=True, eq=False, repr=False)
class Provenance:
    """What a design was made from: its files and libraries, its load options, and any flat design.

    Routing, timing and the checks of fixed macros read `library_data`, and the timing objective
    reads `flat` and `node_of`. Only placement readers and writers use `source`.

    Attributes:
        files: the paths of the files that were read.
        source: the format-specific data that is needed to write the same format back.
        notes: every assumption that the reader made.
        missing: the subset of `notes` that reports data missing from the files.
        protocol: the load options that change what is measured.
        ignored: the names of the nodes that load options removed.
        labels: for a generated design, the cluster index of each macro.
        best_known: the lowest known cost under the design's default objective.
        flat_names: for a clustered design, the node names of the unclustered design.
        node_of: for a clustered design, (flat nodes,) integers: the node index that each entry of
            `flat_names` maps to.
        flat: for a clustered design, the unclustered Design.
        library_data: for a design read with LEF, the masters, routing layers and logical netlist.
        checks_fixed_macros: whether scores report the rules that fixed macros violate. It is False
            for Bookshelf and Circuit Training benchmarks, whose fixed nodes define the problem.
    """

    files: tuple[Path, ...] = ()
    source: RoundTripData | None = None
    notes: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    protocol: tuple[str, ...] = ()
    ignored: frozenset[str] = frozenset()
    labels: tuple[int, ...] | None = None
    best_known: float | None = None
    flat_names: tuple[str, ...] = ()
    node_of: Array | None = None
    flat: "Design | None" = None
    library_data: LibraryData | None = None
    checks_fixed_macros: bool = True


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """A netlist on a floorplan. Create one with `load_design`, `make_design` or `generators`.

    A design is immutable. The Netlist's arrays, and the Floorplan's `canvas`, `origin`, `extent`,
    `blockages` and `halo`, are also attributes of the design: `design.size` is
    `design.netlist.size`.

    Attributes:
        name: the name used in messages and results.
        netlist: the nodes, nets and pins.
        floorplan: the placement area and constraints.
        provenance: the source files, load options and metadata.
        given_routing: the proxy cost's grid and capacities, if the files specify them.
        std_cells: how standard cells are treated: "place", "fixed" or "ignore".
        default_objective: the name of the objective to use when none is specified.
        timing: the Liberty files, SDC constraints and wire parasitics, if any.
    """

    name: str
    netlist: Netlist
    floorplan: Floorplan
    provenance: Provenance = field(default_factory=Provenance)
    given_routing: Routing | None = None
    std_cells: str = "place"
    default_objective: str = "wirelength"
    timing: TimingSetup | None = None

    names = _DelegatedAttribute[tuple[str, ...]]("netlist")
    net_names = _DelegatedAttribute[tuple[str, ...]]("netlist")
    kind = _DelegatedAttribute[Array]("netlist")
    fixed = _DelegatedAttribute[Array]("netlist")
    size = _DelegatedAttribute[Array]("netlist")
    centre = _DelegatedAttribute[Array]("netlist")
    orientation = _DelegatedAttribute[Array]("netlist")
    net_start = _DelegatedAttribute[Array]("netlist")
    net_weight = _DelegatedAttribute[Array]("netlist")
    pin_node = _DelegatedAttribute[Array]("netlist")
    pin_offset = _DelegatedAttribute[Array]("netlist")
    macros = _DelegatedAttribute[Array]("netlist")
    soft = _DelegatedAttribute[Array]("netlist")
    pin_net = _DelegatedAttribute[Array]("netlist")
    canvas = _DelegatedAttribute[tuple[float, float, float, float]]("floorplan")
    origin = _DelegatedAttribute[Array]("floorplan")
    extent = _DelegatedAttribute[Array]("floorplan")
    blockages = _DelegatedAttribute[Array]("floorplan")
    halo = _DelegatedAttribute[float]("floorplan")
    library_data = _DelegatedAttribute[LibraryData | None]("provenance")
    best_known = _DelegatedAttribute[float | None]("provenance")

    def __post_init__(self) -> None:
        check_choice("std_cells", self.std_cells, ("place", "fixed", "ignore"))
        if self.given_routing:
            self.given_routing.check_fields()
        has_position = (np.abs(self.centre) <= limits.LIMITS[limits.MAGNITUDE]).all(axis=1)
        lacks_position = self.pinned & ~has_position
        if lacks_position.any():
            node_name = self.names[lacks_position.argmax()]
            raise ChipplaceError(f"{self.name}: {node_name!r} is fixed but has no position")

    @property
    def is_clustered(self) -> bool:
        """Whether this design was derived from another by clustering its standard cells."""
        return bool(self.provenance.flat_names)

    @cached_property
    def index(self) -> dict[str, int]:
        """A mapping from node name to node index. A clustered cell's name maps to its cluster."""
        node_of = self.provenance.node_of
        if node_of is None:
            return self.netlist.index
        flat_index = zip(self.provenance.flat_names, node_of.tolist(), strict=True)
        return self.netlist.index | dict(flat_index)

    @property
    def pinned(self) -> Array:
        """(nodes,) bool: the mask of nodes fixed by the files or by `std_cells="fixed"`."""
        return self.fixed | (self.soft & (self.std_cells == "fixed"))

    @cached_property
    def floating(self) -> Array:
        """(n,) int64: the movable cells and clusters, placed analytically after the macros."""
        return np.flatnonzero(self.soft & (self.std_cells == "place"))

    @cached_property
    def shaped(self) -> tuple[Array, Array]:
        """The fixed rectilinear macros: node indices, (n,) int64, and boxes, (boxes, 4) float64."""
        boxes_by_name = self.floorplan.shapes
        nodes = np.array([self.index[name] for name in boxes_by_name], int)
        return nodes, np.vstack([np.zeros((0, 4)), *boxes_by_name.values()])

    @cached_property
    def loose_ports(self) -> Array:
        """(n,) int64: the unplaced IO pins. Each is placed on the die edge nearest its net."""
        return np.flatnonzero((self.kind == Kind.PORT) & ~self.fixed & bool(self.floorplan.rim))

    @cached_property
    def followers(self) -> Array:
        """(n,) int64: `floating` and `loose_ports`, whose positions depend on the macros'."""
        return np.append(self.floating, self.loose_ports)

    @cached_property
    def rules(self) -> NodeRules:
        # Internal, so omitted from the API reference: the floorplan's constraints by node index.
        return NodeRules(self.netlist, self.floorplan)

    @cached_property
    def removable_cells(self) -> Array:
        """(n,) int64: the fixed tap cells that macros may displace, if rows were cut for macros."""
        row_cuts = self.floorplan.row_cuts
        names = row_cuts.tap_cells if row_cuts and len(self.macros) else ()
        return np.array([self.index[name] for name in names], np.int64)

    @cached_property
    def fixed_solids(self) -> tuple[Array, Array]:
        """The fixed macros' and cells' boxes, (n, 4) float64, and node indices, (n,) int64.

        The boxes exclude halos. A rectilinear macro has several.
        """
        rectilinear_nodes, rectilinear_boxes = self.shaped
        is_rectangle = self.fixed & ((self.kind == Kind.MACRO) | (self.kind == Kind.CELL))
        is_rectangle[rectilinear_nodes] = False
        is_rectangle[self.removable_cells] = False
        sizes = compute_oriented_sizes(self.size[is_rectangle], self.orientation[is_rectangle])
        rectangles = make_centred_boxes(self.centre[is_rectangle], sizes)
        box_counts = [len(boxes) for boxes in self.floorplan.shapes.values()]
        nodes = np.append(np.flatnonzero(is_rectangle), rectilinear_nodes.repeat(box_counts))
        return np.vstack([rectangles, rectilinear_boxes]), nodes

    @cached_property
    def obstacles(self) -> Array:
        """(n, 4) float64 x0, y0, x1, y1: blockages, fixed cells, and fixed macros with halos."""
        boxes, nodes = self.fixed_solids
        halos = self.rules.get_halos(nodes, self.orientation[nodes])
        return drop_empty_boxes(np.vstack([expand_boxes(boxes, halos), self.blockages[:, :4]]))

    @cached_property
    def unit_grid(self) -> tuple[int, int] | None:
        """(rows, cols) if every movable macro is 1 x 1 on an integer-sized canvas, else None."""
        has_integer_extent = (self.extent == self.extent.round()).all()
        is_within_limit = self.extent.max() <= limits.LIMITS[limits.GRID_SIDE]
        is_unconstrained = not self.halo and not self.floorplan.macro_rules
        has_unit_macros = (self.size[self.macros] == 1).all()
        if has_integer_extent and is_within_limit and is_unconstrained and has_unit_macros:
            return int(self.extent[1]), int(self.extent[0])
        return None

    @cached_property
    def routing(self) -> Routing:
        """`given_routing`, or else default settings that do not depend on the design's units."""
        if self.given_routing:
            return self.given_routing
        cell_counts = np.round(_DEFAULT_GRID_SIDE * self.extent / self.extent.max())
        column_count, row_count = np.maximum(1, cell_counts).astype(int)
        total_weight = self.net_weight.sum() or 1.0
        vertical, horizontal = _DEFAULT_CAPACITY_FACTOR * total_weight / self.extent
        macro_routes = (_DEFAULT_MACRO_BLOCKAGE * horizontal, _DEFAULT_MACRO_BLOCKAGE * vertical)
        return Routing(int(row_count), int(column_count), (horizontal, vertical), macro_routes)

    def placement(self) -> "Placement":
        """Return a new Placement with the design's input positions and orientations."""
        return Placement(self, self.centre.copy(), self.orientation.copy())

    def with_netlist(self, **changes: Any) -> "Design":
        """Return a copy in which the Netlist fields named in `changes` are replaced."""
        return replace(self, netlist=replace(self.netlist, **changes))

    def with_floorplan(self, **changes: Any) -> "Design":
        """Return a copy in which the Floorplan fields named in `changes` are replaced."""
        return replace(self, floorplan=replace(self.floorplan, **changes))

    def with_provenance(self, **changes: Any) -> "Design":
        """Return a copy in which the Provenance fields named in `changes` are replaced."""
        return replace(self, provenance=replace(self.provenance, **changes))

    def labelled(self, change: str) -> "Design":
        """Return a copy with the note `change` appended to `provenance.protocol`.

        The note describes a change to what is measured, so the copy has no `best_known` cost.
        """
        return self.with_provenance(protocol=(*self.provenance.protocol, change), best_known=None)

    def reweighted(self, weights: Mapping[str, float]) -> "Design":
        """Return a copy with new net weights. `weights` maps net names to non-negative numbers."""
        unknown_names = set(weights).difference(self.net_names)
        if unknown_names:
            raise ChipplaceError(f"{self.name} has no net named {min(map(str, unknown_names))!r}")
        overrides = {
            net: check_non_negative(f"the weight of {net!r}", weights[net]) for net in weights
        }
        net_weight = [
            overrides.get(net, weight)
            for net, weight in zip(self.net_names, self.net_weight, strict=True)
        ]
        # The default routing capacity depends on the weights, so it is fixed first.
        design = replace(self, given_routing=self.routing).with_netlist(net_weight=net_weight)
        return design.labelled(f"{len(weights)} nets re-weighted")

    def __deepcopy__(self, memo: object) -> "Design":
        return self

    def __repr__(self) -> str:
        name = f"{self.name}, clustered" if self.is_clustered else self.name
        return f"<Design {name}: {len(self.macros)} macros, {len(self.net_weight)} nets>"

    def _repr_png_(self) -> bytes:
        """Return a PNG image of the design, for display in a notebook."""
        return load_entry_point("draw_design")(self)


@dataclass(frozen=True, eq=False, repr=False)
class Placement:
    """A position and an orientation for each node of a design. Its arrays are writable.

    Attributes:
        design: the design whose nodes are placed.
        centre: (nodes, 2) float64, in the design's units; NaN for an unplaced node.
        orientation: (nodes,) int8 codes from 0 to 7, for N, FN, FS, S, FW, W, E and FE.
        missing: notes on the data that was missing from the placement file.
        own_cells: False if that file had no standard cell positions, so the design's are used.
    """

    design: Design
    centre: Array
    orientation: Array
    missing: tuple[str, ...] = ()
    own_cells: bool = True

    def __post_init__(self) -> None:
        node_count = len(self.design.names)
        centre = np.require(self.centre, np.float64, ["C", "W"])
        orientation = np.require(self.orientation, np.int8, ["C", "W"])
        if centre.shape != (node_count, 2) or orientation.shape != (node_count,):
            raise ChipplaceError(
                f"a placement of {self.design.name} needs centre of shape ({node_count}, 2) and "
                f"orientation of shape ({node_count},), got {centre.shape} and {orientation.shape}"
            )
        excess_bits = orientation >> 3  # Zero exactly for the codes 0 to 7.
        if excess_bits.any():
            raise ChipplaceError(
                f"a placement of {self.design.name} needs orientations from 0 to 7, "
                f"got {orientation[excess_bits != 0][0]}"
            )
        object.__setattr__(self, "centre", centre)
        object.__setattr__(self, "orientation", orientation)

    @property
    def size(self) -> Array:
        """(nodes, 2) float64: each node's width and height in its orientation, in design units."""
        return compute_oriented_sizes(self.design.size, self.orientation)

    @property
    def corner(self) -> Array:
        """(nodes, 2) float64: each node's lower-left corner, in the design's units."""
        return self.centre - self.size / 2

    @property
    def placed(self) -> Array:
        """(nodes,) bool: whether each node has a position."""
        return np.isfinite(self.centre[:, 0] + self.centre[:, 1])

    def copy(self) -> "Placement":
        """Return a copy that does not share `centre` or `orientation` with this placement."""
        return replace(self, centre=self.centre.copy(), orientation=self.orientation.copy())

    def of(self, design: Design) -> "Placement":
        """Return a placement of `design` that shares these arrays. The node names must match."""
        if design is not self.design and design.names != self.design.names:
            raise ChipplaceError(
                f"the nodes of the placement of {self.design.name} do not match the nodes of "
                f"{design.name}"
            )
        return replace(self, design=design)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write a .pl, .plc, .def or .tcl file, according to the extension of `path`.

        Raises:
            ChipplaceError: unless `force` is set, if the placement is illegal or `path` is one of
                the design's input files.
        """
        load_entry_point("save_placement")(self, path, force=force)

    def __repr__(self) -> str:
        return f"<Placement of {self.design.name}: {self.placed.sum()} nodes placed>"

    def _repr_png_(self) -> bytes:
        """Return a PNG image of the placement, for display in a notebook."""
        return load_entry_point("draw_placement")(self)
