"""Construction of a Design from Python lists."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ..core.design import Design
from ..core.errors import ChipplaceError
from ..core.floorplan import Floorplan
from ..core.netlist import Kind
from .design_builder import DesignBuilder


def make_design(
    canvas: Sequence[float],
    macros: Sequence[Sequence[Any]],
    nets: Sequence[Sequence[Any]] | Mapping[str, Sequence[Any]] = (),
    *,
    weights: Sequence[float] | None = None,
    ports: Sequence[Sequence[Any]] = (),
    clusters: Sequence[Sequence[Any]] = (),
    fixed: Mapping[Any, Sequence[float]] | None = None,
    blockages: Sequence[Sequence[float]] = (),
    halo: float = 0.0,
    name: str = "design",
) -> Design:
    """Build a design from lists. All lengths share one arbitrary unit, which costs then have too.

    Args:
        canvas: (width, height) or (x0, y0, x1, y1).
        macros: a (name, width, height) per macro, or (width, height) for the names m0, m1, ...
        nets: a list of pins per net, or a dict of such lists by net name. A pin is a node's name
            or index (macros, then ports, then clusters), or (node, dx, dy) with an offset from the
            node's center.
        weights: one weight per net; 1 by default.
        ports: a (name, x, y) per IO pin.
        clusters: a (name, area) per soft cluster of standard cells.
        fixed: the lower-left corner (x, y) of each fixed macro, by name or index.
        blockages: an (x0, y0, x1, y1) per placement blockage.
        halo: the clearance kept on all four sides of each macro.
        name: the design's name in messages and results.
    """
    builder = DesignBuilder(name)
    named_nets = list(nets.items()) if isinstance(nets, Mapping) else [("", net) for net in nets]
    if weights is not None and len(weights) != len(named_nets):
        raise ChipplaceError(
            f"weights must have one entry for each of the {len(named_nets)} nets, "
            f"got {len(weights)}"
        )

    def resolve_node(name_or_index: Any) -> int:
        if isinstance(name_or_index, Integral) and 0 <= int(name_or_index) < len(builder.kind):
            return int(name_or_index)
        return builder.get_node_index(str(name_or_index))

    entry: Any = canvas  # the input being converted, which the error message quotes
    try:
        x0, y0, x1, y1 = map(float, (0, 0, *canvas) if len(canvas) == 2 else canvas)
        for macro_index, entry in enumerate(macros):
            node_name, width, height = entry if len(entry) == 3 else [f"m{macro_index}", *entry]
            builder.add_node(str(node_name), Kind.MACRO, float(width), float(height))
        for entry in ports:
            node_name, x, y = entry
            builder.set_corner(builder.add_node(str(node_name), Kind.PORT), x, y)
        for entry in clusters:
            node_name, area = entry
            builder.add_node(str(node_name), Kind.CLUSTER, area**0.5, area**0.5)
        for entry in (fixed or {}).items():
            name_or_index, (x, y) = entry
            fixed_node = resolve_node(name_or_index)
            builder.set_corner(fixed_node, x, y)
            builder.fixed[fixed_node] = True
        for net_index, (net_name, entry) in enumerate(named_nets):
            builder.add_net(net_name, 1.0 if weights is None else weights[net_index])
            for pin in entry:
                name_or_index, dx, dy = pin if isinstance(pin, tuple | list) else (pin, 0.0, 0.0)
                builder.add_pin(resolve_node(name_or_index), dx, dy)
        entry = blockages
        # The fifth column is the blockage rate.
        boxes = np.array([(*box, 1.0) for box in blockages], float).reshape(len(blockages), 5)
    except (TypeError, ValueError) as error:
        raise ChipplaceError(f"invalid design entry {entry!r}: {error}") from error
    return builder.build(Floorplan((x0, y0, x1, y1), boxes, halo))
