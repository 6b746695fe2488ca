"""The order in which an episode places the macros."""

from collections.abc import Sequence
from numbers import Integral

import numpy as np

from ..core.design import Design
from ..core.errors import ChipplaceError, check_choice
from ..core.geometry import Array
from .graph import MacroGraph

OrderLike = str | Sequence[int | str]
ORDER_RULES = ("connected", "degree", "area", "net-area")

# The "connected" order starts with the macros that reach either of these area thresholds.
_LARGE_MEAN_AREA_RATIO = 3
_LARGE_CANVAS_FRACTION = 0.01
_DEGREE_TIE_BREAK_WEIGHT = 1e-9  # Small enough that the degree only breaks ties.


def parse_order(design: Design, order: OrderLike) -> Array | None:
    """Validate `order`. Return a list of macros as indices, or None for the name of a rule.

    The indices, (macros,), refer to `design.macros`.
    """
    if not isinstance(order, list | tuple | range | np.ndarray):
        check_choice("order", order, ORDER_RULES)
        return None
    macro_count = len(design.macros)
    index_by_name = {design.names[node]: macro for macro, node in enumerate(design.macros)}
    has_booleans = any(isinstance(entry, bool) for entry in order)
    indices = [
        int(entry) if isinstance(entry, Integral) else index_by_name.get(str(entry), -1)
        for entry in order
    ]
    if has_booleans or sorted(indices) != list(range(macro_count)):
        raise ChipplaceError(
            f"order must list each of the {macro_count} movable macros once, got {order!r:.80}"
        )
    return np.array(indices)


def compute_order(design: Design, graph: MacroGraph, order: OrderLike) -> Array:
    """Return the macro indices of `design` in placement order, (macros,).

    Args:
        design: the design.
        graph: the connection weights between its macros.
        order: one of `ORDER_RULES`, or a list of macro names or indices.
    """
    explicit_order = parse_order(design, order)
    if explicit_order is not None:
        return explicit_order
    if order == "degree":
        return np.argsort(-graph.degree, kind="stable")
    if order == "net-area":
        return np.argsort(-_compute_connected_area(design), kind="stable")
    area = design.size[design.macros].prod(axis=1)
    if order == "area":
        return np.lexsort((-graph.degree, -area))

    is_large = area >= _LARGE_MEAN_AREA_RATIO * area.mean()
    is_large |= area >= _LARGE_CANVAS_FRACTION * design.extent.prod()
    # Members of regions go first, because other macros could take the area that they need.
    has_region = design.rules.region_index[design.macros] > 0
    region_priority = np.where(has_region, 2 * area.max(), 0.0)
    return _order_by_connectivity(graph, np.where(is_large, area, 0.0) + region_priority)


def _order_by_connectivity(graph: MacroGraph, priority: Array) -> Array:
    """Order the macros by decreasing `priority`, (macros,) non-negative, which is overwritten.

    Ties go to the macro with the highest weight in `graph` to fixed pins and earlier macros.
    """
    adjacency = graph.adjacency
    order = np.empty(len(priority), np.int64)
    weight_to_placed = graph.fixed_pin_weight + _DEGREE_TIE_BREAK_WEIGHT * graph.degree
    for step_index in range(len(order)):
        macro = np.where(priority == priority.max(), weight_to_placed, -1.0).argmax()
        order[step_index] = macro
        priority[macro] = -1.0
        row = slice(adjacency.indptr[macro], adjacency.indptr[macro + 1])
        weight_to_placed[adjacency.indices[row]] += adjacency.data[row]
    return order


def _compute_connected_area(design: Design) -> Array:
    """Return, for each macro of `design`, the sum over its nets of the macro area on each net.

    This is the sort key of WireMask-EA (Shi, Xue, Song and Qian, "Macro Placement by
    Wire-Mask-Guided Black-Box Optimization", NeurIPS 2023).
    """
    macro_count = len(design.macros)
    macro_index = np.full(len(design.names), -1)
    macro_index[design.macros] = np.arange(macro_count)
    pin_macro = macro_index[design.pin_node]
    pair_keys = design.pin_net.astype(np.int64) * macro_count + pin_macro
    nets, macros = np.divmod(np.unique(pair_keys[pin_macro >= 0]), macro_count)
    macro_area = design.size[design.macros].prod(axis=1)
    net_area = np.bincount(nets, macro_area[macros])
    return np.bincount(macros, net_area[nets], macro_count)
