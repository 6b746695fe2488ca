"""The options of `load_design` that change the problem, applied to a design of any format.

An option that changes what is measured adds a label to `Provenance.protocol`.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from ..core.design import Design
from ..core.errors import ChipplaceError, check_choice, check_non_negative
from ..core.floorplan import generate_rows
from ..core.geometry import Array, Box
from ..core.netlist import Kind, PinDirection
from ..core.timing_setup import TimingSetup


def apply_netlist_options(design: Design, std_cells: str | None, ports: str, pins: str) -> Design:
    """Return `design` with the `std_cells`, `ports` and `pins` options of `load_design` applied."""
    check_choice("ports", ports, ("keep", "ignore"))
    check_choice("pins", pins, ("all", "first"))
    if std_cells is not None and std_cells != design.std_cells:
        if design.std_cells == "ignore":
            raise ChipplaceError(
                f"cannot apply {std_cells=}: {design.name} was loaded without its standard cells"
            )
        design = replace(design, std_cells=std_cells)
        if std_cells == "ignore" and design.soft.any():
            design = _remove_nodes(design, design.soft).labelled("cells ignored")
    if ports == "ignore":
        design = _remove_nodes(design, design.kind == Kind.PORT).labelled("ports ignored")
    if pins == "first":
        design = _keep_first_pins(design).labelled("one pin per node per net")
    return design


def _remove_nodes(design: Design, is_removed: Array) -> Design:
    """Return `design` without the nodes in the mask `is_removed`, recording them as ignored."""
    ignored = design.provenance.ignored.union(compress(design.names, is_removed.tolist()))
    design = replace(design, netlist=design.netlist.with_nodes(~is_removed))
    return design.with_provenance(ignored=ignored)


def _keep_first_pins(design: Design) -> Design:
    """Return `design` with only each node's first pin on each net.

    The remaining pin drives its net if any of that node's pins on the net did.
    """
    net_node_keys = design.pin_net.astype(np.int64) * len(design.names) + design.pin_node
    _, first_pins, pin_groups = np.unique(net_node_keys, return_index=True, return_inverse=True)
    is_first_pin = np.zeros(len(net_node_keys), bool)
    is_first_pin[first_pins] = True
    pin_direction = design.netlist.pin_direction
    if len(pin_direction):
        group_direction = np.full(len(first_pins), PinDirection.INPUT, np.int8)
        np.minimum.at(group_direction, pin_groups, pin_direction)
        design = design.with_netlist(pin_direction=group_direction[pin_groups])
    return replace(design, netlist=design.netlist.with_pins(is_first_pin))


def parse_canvas(canvas: Sequence[float], origin: Array) -> Box:
    """Return `canvas` as (x0, y0, x1, y1). A (width, height) is measured from `origin`, (2,)."""
    try:
        x0, y0, x1, y1 = (*origin, *(origin + canvas)) if len(canvas) == 2 else canvas
        return float(x0), float(y0), float(x1), float(y1)
    except (TypeError, ValueError):
        raise ChipplaceError(
            f"canvas must be (width, height) or (x0, y0, x1, y1), got {canvas!r}"
        ) from None


def apply_canvas_options(
    design: Design, canvas: Sequence[float] | None, whitespace: float | None, halo: float | None
) -> Design:
    """Return `design` with the `canvas`, `whitespace` and `halo` options of `load_design`."""
    if canvas is not None and whitespace is not None:
        raise ChipplaceError(
            f"pass either canvas or whitespace, not both; got {canvas=}, {whitespace=}"
        )
    if canvas is not None:
        box = parse_canvas(canvas, design.origin)
        x0, y0, x1, y1 = box
        design = design.with_floorplan(canvas=box).labelled(f"canvas {x1 - x0:g} x {y1 - y0:g}")
    if whitespace is not None:
        design = _make_canvas_square(design, check_non_negative("whitespace", whitespace))
        design = design.labelled(f"whitespace {whitespace:g}")
    if halo is not None and halo != design.halo:
        design = design.with_floorplan(halo=check_non_negative("halo", halo))
        design = design.with_provenance(best_known=None)
    return design if canvas is None and whitespace is None else _regenerate_rows(design)


def _make_canvas_square(design: Design, whitespace: float) -> Design:
    """Return `design` on a square of (1 + `whitespace`) x its node area, with its pads rescaled."""
    is_pad = (design.kind == Kind.PORT) & design.fixed
    side = math.sqrt((1 + whitespace) * design.size[~is_pad].prod(axis=1).sum())
    centres = design.centre.copy()
    lower_left = np.minimum(centres[is_pad].min(axis=0, initial=np.inf), design.origin)
    pad_extent = centres[is_pad].max(axis=0, initial=-np.inf) - lower_left
    # Pads that surround the chip define its outline. If they are on one side only, the canvas does.
    outline_extent = np.where(pad_extent > design.extent / 2, pad_extent, design.extent)
    centres[is_pad] = design.origin + (centres[is_pad] - lower_left) * side / outline_extent
    x0, y0 = design.canvas[:2]
    return design.with_netlist(centre=centres).with_floorplan(canvas=(x0, y0, x0 + side, y0 + side))


def _regenerate_rows(design: Design) -> Design:
    """Return `design` with rows of the same height and site width over its entire new canvas.

    The rows of a DEF are saved unchanged, so they are kept.
    """
    rows = design.floorplan.rows
    if not len(rows) or design.floorplan.rim:
        return design
    row_height = (rows[:, 3] - rows[:, 1]).min()
    site_width = rows[0, 4]
    is_alternating = bool(rows[:, 5].any())
    new_rows = generate_rows(design.canvas, site_width, row_height, is_alternating)
    return design.with_floorplan(rows=new_rows)


def apply_cell_options(design: Design, macros: str, target_density: float | None) -> Design:
    """Return `design` with the `macros` and `target_density` options of `load_design` applied."""
    check_choice("macros", macros, ("place", "fixed"))
    if macros == "fixed" and len(design.macros):
        design = design.with_netlist(fixed=design.fixed | (design.kind == Kind.MACRO))
        design = design.labelled("macros as given")
    if target_density is not None and target_density != design.floorplan.target_density:
        design = design.with_floorplan(target_density=target_density)
        design = design.labelled(f"target density {target_density:g}")
    return design


def apply_channel_option(design: Design, channel: float | None) -> Design:
    """Return `design` with the `channel` option of `load_design` applied."""
    if channel is None or channel == design.floorplan.channel:
        return design
    if not design.floorplan.macro_rules:
        raise ChipplaceError(
            f"the option channel does not apply to {design.name}: it requires a design with LEF"
        )
    # Without channels macros may abut, so a narrow notch between them is legal too.
    min_notch_width = design.floorplan.sliver if channel else 0.0
    design = design.with_floorplan(
        channel=check_non_negative("channel", channel), sliver=min_notch_width
    )
    return design.labelled(f"channel {channel:g}")


def add_timing(
    design: Design,
    liberty: Sequence[Path],
    sdc: Path | None,
    wire_rc: Any,
    black_box: str | Sequence[str],
) -> Design:
    """Return `design` with the `liberty`, `sdc`, `wire_rc` and `black_box` of `load_design`."""
    if not (liberty and sdc and wire_rc is not None):
        raise ChipplaceError("timing requires all three of liberty, sdc and wire_rc")
    if design.library_data is None:
        raise ChipplaceError(
            f"{design.name} cannot be timed: timing requires LEF, with DEF or Verilog"
        )
    if missing_files := [file for file in (*liberty, sdc) if not file.is_file()]:
        raise ChipplaceError(f"cannot read {missing_files[0]}: no such file")
    black_boxes = frozenset([black_box] if isinstance(black_box, str) else black_box)
    library = design.library_data.library
    if unknown_masters := black_boxes - library.masters.keys():
        raise ChipplaceError(
            f"black_box names {min(unknown_masters)!r}, "
            f"which is not a master in {library.file_names}"
        )
    liberty_paths = tuple(file.resolve() for file in liberty)
    resistance, capacitance = parse_wire_rc(wire_rc)
    # A symbolic link to the SDC is not resolved, so it sources files from the link's directory.
    setup = TimingSetup(liberty_paths, sdc.absolute(), resistance, capacitance, black_boxes)
    return replace(design, timing=setup).with_provenance(
        files=(*design.provenance.files, *liberty, sdc)
    )


def parse_wire_rc(wire_rc: Any) -> tuple[float, float]:
    """Validate `wire_rc` and return it as two floats: kilohms and femtofarads per micron."""
    if np.shape(wire_rc) != (2,):
        raise ChipplaceError(
            f"wire_rc must be two numbers, kilohms and femtofarads per micron, got {wire_rc!r}"
        )
    resistance = check_non_negative("the resistance in wire_rc", wire_rc[0])
    capacitance = check_non_negative("the capacitance in wire_rc", wire_rc[1])
    return resistance, capacitance
