"""Construction of a `Floorplan` from the floorplan statements and the components of a DEF."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from ...core.floorplan import Floorplan, MacroRules, RowCuts
from ...core.geometry import (
    Array,
    Box,
    Sides,
    compute_bounding_box,
    compute_oriented_sides,
    compute_overlap_mask,
    expand_boxes,
    invert_orientation,
    transform_boxes,
)
from ...core.library import Master, Shape
from ...core.netlist import Kind
from ...core.technology import Technology
from ..design_builder import DesignBuilder
from .def_floorplan import DefFloorplanReader
from .die_boundary import build_die_boundary
from .macro_rules import build_master_rules
from .row_cuts import PlacedMacros
from .supply_rails import build_cell_rails

_DISTANCE_TOLERANCE = 1e-9  # floating-point error, in microns


class Components(NamedTuple):
    """The components and IO pins of a DEF. Lengths are microns.

    Attributes:
        builder: has the position, orientation and kind of each node.
        masters: by component.
        halos: by component, with an entry for every macro and for nothing else.
        pads: the components whose role is "pad".
        io_pin_shapes: the shapes of the placed signal IO pins, in die coordinates.
    """

    builder: DesignBuilder
    masters: dict[str, Master]
    halos: dict[str, Sides]
    pads: list[str]
    io_pin_shapes: list[Shape]

    def get_orientation(self, name: str) -> Array:
        """Return the (1,) orientation code of the component `name`."""
        return np.array([self.builder.orientation[self.builder.index[name]]])

    def get_unique_masters(self, names: Iterable[str]) -> dict[str, Master]:
        """Return the masters of the components `names`, by master name."""
        return {self.masters[name].name: self.masters[name] for name in names}

    def is_movable(self, name: str) -> bool:
        """Return whether the component `name` is a node that is not fixed."""
        return name in self.builder.index and not self.builder.fixed[self.builder.index[name]]

    def transform_boxes(self, name: str, boxes: list[Box] | Array) -> Array:
        """Convert (n, 4) `boxes` from the master coordinates of component `name` to the die's."""
        node = self.builder.index[name]
        centre = np.array([self.builder.x[node], self.builder.y[node]])
        size = np.array(self.masters[name].size)
        return transform_boxes(boxes, size, centre, self.get_orientation(name)[0])

    def compute_bounding_box(self, name: str) -> Array:
        """Return the (1, 4) bounding box of the component `name`, in die coordinates."""
        return self.transform_boxes(name, [(0, 0, *self.masters[name].size)])


def build_floorplan(
    reader: DefFloorplanReader, components: Components, technology: Technology
) -> Floorplan:
    """Return the floorplan, without its regions.

    Args:
        reader: has read all floorplan statements. Restored rows are added to it.
        components: the nodes. Pads outside the canvas are changed to `Kind.PORT`.
        technology: the tracks that determine channels and alignment.
    """
    builder = components.builder
    movable_components = set(filter(components.is_movable, reader.attached_blockage_spans))
    row_cuts = _restore_cut_rows(reader, components, movable_components)
    canvas = reader.compute_canvas()
    for name in components.pads:
        if not compute_overlap_mask(components.compute_bounding_box(name), canvas)[0]:
            builder.kind[builder.index[name]] = Kind.PORT
    is_movable_cell = np.equal(builder.kind, Kind.CELL) & np.equal(builder.fixed, 0)
    cells = {name: components.masters[name] for name in compress(builder.index, is_movable_cell)}
    assert reader.die_outline is not None
    return Floorplan(
        tuple(canvas),
        **reader.build_floorplan_arguments(movable_components),
        manufacturing_grid=technology.grid / reader.units,
        macro_rules=_build_macro_rules(reader, components, technology),
        unmirrored=tuple(
            name for name, master in components.masters.items() if "Y" not in master.symmetry
        ),
        rim=build_die_boundary(
            technology, reader.die_outline, _list_blockable_pins(components, technology, canvas)
        ),
        sliver=reader.row_height if cells and reader.rows else 0.0,
        cell_rails=(
            build_cell_rails(cells, reader.library, reader.row_height) if reader.rows else {}
        ),
        row_cuts=row_cuts,
    )


def _restore_cut_rows(
    reader: DefFloorplanReader, components: Components, movable_components: set[str]
) -> RowCuts | None:
    """Add to `reader` the rows that were cut for the movable macros among `components`.

    The blockages of `movable_components` are ignored. Return None if no row is restored.
    """
    builder = components.builder
    macro_names = [name for name in components.halos if np.isfinite(builder.x[builder.index[name]])]
    if not (reader.cell_rows and any(map(components.is_movable, macro_names))):
        return None
    macros = _tile_macros(reader, components, macro_names)
    is_cell = np.equal(builder.kind, Kind.CELL)
    tap_names = [
        name
        for name in compress(builder.index, is_cell & np.equal(builder.fixed, 1))
        if not components.masters[name].has_signal_pins
    ]
    tap_nodes = np.array([builder.index[name] for name in tap_names], int)
    # A row fragment is usable if it holds the largest cell and an endcap on each side. Each edge
    # of a cut is rounded outward by up to one site.
    site_size = np.array([reader.cell_rows[0][4], reader.row_height])
    cell_size = np.vstack([site_size, builder.get_sizes(is_cell)]).max(axis=0)
    endcap_size = np.vstack([site_size, builder.get_sizes(tap_nodes)]).max(axis=0)
    min_fragment_size = cell_size + 2 * endcap_size + site_size
    cuts = reader.restore_cut_rows(movable_components, macros, min_fragment_size)
    if cuts is None:
        return None
    note = (
        f"{len(cuts.rows)} rows that were cut around movable macros are restored if a macro moves"
    )
    if tap_names:
        note += ", and the tap and endcap cells in the way are removed"
    reader.diagnostics.record_note(note)
    return cuts._replace(tap_cells=tuple(tap_names))


def _tile_macros(
    reader: DefFloorplanReader, components: Components, names: list[str]
) -> PlacedMacros:
    """Return rectangles that tile the macros `names` of `components`, per `reader.library`."""
    outlines = {
        master_name: reader.library.tile_outline(master)
        for master_name, master in components.get_unique_masters(names).items()
    }
    tiles = [
        components.transform_boxes(name, outlines[components.masters[name].name]) for name in names
    ]
    halos = [
        compute_oriented_sides(
            np.array([components.halos[name]]), components.get_orientation(name)
        )[0]
        for name in names
    ]
    macro_indices = np.repeat(np.arange(len(names)), [len(boxes) for boxes in tiles])
    is_movable = np.array([components.is_movable(name) for name in names])
    return PlacedMacros(np.vstack(tiles), np.array(halos)[macro_indices], is_movable[macro_indices])


def _build_macro_rules(
    reader: DefFloorplanReader, components: Components, technology: Technology
) -> dict[str, MacroRules]:
    """Return the rules of each macro of `components`, by name.

    They are its master's rules under `technology`, its halo, and the margins that cover the
    blockages in `reader` which move with it.
    """
    rules_by_master = {
        master_name: build_master_rules(technology, master)
        for master_name, master in components.get_unique_masters(components.halos).items()
    }
    attached_boxes = defaultdict(list)
    for blockage in reader.blockages:
        if blockage.blocked_fraction is None:
            attached_boxes[blockage.component].append(blockage.box)
    rules = {}
    for name, halo in components.halos.items():
        rules[name] = rules_by_master[components.masters[name].name]._replace(halo=halo)
        if name in reader.attached_blockage_spans and components.is_movable(name):
            macro_box = components.compute_bounding_box(name)
            enclosing_box = compute_bounding_box(np.vstack([macro_box, *attached_boxes[name]]))
            margins = np.nan_to_num(np.abs(enclosing_box - macro_box))
            inverse_orientation = invert_orientation(components.get_orientation(name))
            master_margins = compute_oriented_sides(margins, inverse_orientation)[0].round(9)
            rules[name] = rules[name]._replace(blockage_margins=tuple(master_margins.tolist()))
    return rules


def _list_blockable_pins(
    components: Components, technology: Technology, canvas: Array
) -> list[Shape]:
    """Return the IO pin and pad pin shapes of `components` whose access a macro could block.

    An IO pin is excluded if its layer of `technology` is above every layer that macros use, and it
    lies at least one channel width inside the (4,) `canvas`.
    """
    layers = list(technology.library.layers)
    macro_layers = {
        shape.layer
        for master in components.get_unique_masters(components.halos).values()
        for shapes in (master.obstructions, *master.signal_shapes.values())
        for shape in shapes
    }
    # By layer above all `macro_layers`: the canvas, shrunk by the channel width of one pin.
    interiors = {
        layer: expand_boxes(
            canvas,
            -technology.compute_channel_width(1, technology.compute_preferred_pitch(layer), 0),
        )
        for index, layer in enumerate(layers)
        if macro_layers.isdisjoint(layers[index:])
    }
    pins = [
        pin
        for pin in components.io_pin_shapes
        if pin.layer not in interiors
        or (
            compute_bounding_box(np.array([pin.box, interiors[pin.layer]])) != interiors[pin.layer]
        ).any()
    ]
    for name in components.pads:
        for shapes in components.masters[name].signal_shapes.values():
            # A macro can block only those shapes of a pin that are nearest to the core.
            shapes = sorted(set(shapes))
            boxes = components.transform_boxes(name, [shape.box for shape in shapes])
            distances = np.maximum(boxes[:, :2] - canvas[2:], canvas[:2] - boxes[:, 2:]).max(axis=1)
            is_nearest = distances <= max(distances.min(), 0) + _DISTANCE_TOLERANCE
            for index in np.flatnonzero(is_nearest).tolist():
                pins.append(Shape(shapes[index].layer, tuple(boxes[index])))
    return pins
