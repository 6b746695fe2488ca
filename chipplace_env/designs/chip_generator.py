"""The `chip` generator: seeded designs with the utilization and size variance of real chips.

The constants and the order of the random draws define the designs in the suites, which must never
change. That is why its samplers are separate from the similar ones of `generators.soc`, which draw
differently. A `*_RANGE` holds the bounds of a uniform distribution.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.design import Design
from ..core.geometry import Array, count_spanned_cells
from .generators import (
    Pin,
    assemble_design,
    check_size_and_seed,
    sample_pin,
    sample_port_positions,
)

# Styles. A uniform sample below the first threshold gives a few clusters. One between the two gives
# a mixed-size design: a few large macros, and others hardly larger than the many clusters. The
# remaining designs have no clusters.
_FEW_CLUSTERS_THRESHOLD = 0.2
_MIXED_SIZE_THRESHOLD = 0.33
_FEW_CLUSTERS_PER_MACRO_RANGE = (0.8, 2.5)
_MIXED_SIZE_CLUSTERS_PER_MACRO_RANGE = (3, 10)
_MAX_MIXED_SIZE_CLUSTER_COUNT = 700

# Macro sizes. A stretch multiplies a width and divides the height.
_UNIQUE_SIZES_PROBABILITY = 0.6  # Otherwise macros come in families of one size.
_FAMILIES_PER_MACRO_RANGE = (0.05, 0.5)
_MEDIAN_MACRO_SIDE = 40  # design units
_LOG_SIDE_STD_RANGE = (0.1, 0.5)
_LOG_STRETCH_STD_RANGE = (0.03, 0.4)
_ELONGATED_STD_THRESHOLD = 0.35  # A larger sample is doubled, so some designs have long strips.

# Large macros. The ratio is of a large macro's area to the total macro area before enlargement.
_LARGE_MACROS_PROBABILITY = 0.3  # in a design without clusters; with clusters it is 1
_MIN_MACRO_COUNT_FOR_LARGE_MACROS = 12
_LARGE_MACRO_COUNT_RANGE = (1, 5)  # integers, excluding the upper bound
_LOG_AREA_RATIO_RANGE = (-3.0, 0.0)
_MIXED_SIZE_LOG_AREA_RATIO_RANGE = (-1.5, 1.5)

# Utilization, as fractions of the canvas area.
_MACRO_UTILIZATION_RANGE = (0.25, 0.7)
_MACRO_UTILIZATION_RANGE_WITH_CLUSTERS = (0.25, 0.62)
_TOTAL_UTILIZATION = 0.8  # of macros and clusters together
_LOG_CLUSTER_AREA_STD = 0.7
_AREA_EPSILON = 1e-9  # avoids dividing by zero when there are no clusters

# The canvas.
_LOG_CANVAS_STRETCH_STD = 0.08
_MIN_CANVAS_TO_MACRO_RATIO = 1.15  # on each axis, relative to the longest macro
_CANVAS_GROWTH_FACTOR = 1.02  # per side and iteration, until the macros can be packed
_MIN_PACKING_GRID_SIZE = 96  # cells per side
_PACKING_GRID_SIZE_PER_SQRT_MACRO = 6  # cells per side, for each unit of sqrt(macro count)

# Ports.
_PORTS_PROBABILITY = 0.75
_LOG_PORTS_PER_MACRO_RANGE = (-1.5, 2)
_LOCAL_PORT_NETS_PROBABILITY = 0.5  # Real pads are often assigned regardless of connectivity.
_PORT_TWO_PIN_PROBABILITY = 0.85

# A node's sampling weight is its capped area to a random power, times log-normal noise.
_MAX_AREA_TO_MEDIAN_RATIO = 8
_AREA_EXPONENTS = (0, 0.3, 0.75)
_LOG_NODE_WEIGHT_STD_RANGE = (0, 0.8)

# Nets. A two-pin probability is the parameter of the geometric distribution of sink counts.
_LOCALITY_RANGE = (1, 6)  # the exponent of the sink probability's decay with distance
_EDGE_PINS_PROBABILITY = 0.6  # that a design's macro pins are on edges and not at centers
_TWO_PIN_PROBABILITY_RANGE = (0.55, 0.95)
_TWO_PIN_PROBABILITY_RANGE_WITH_CLUSTERS = (0.3, 0.6)
_LOG_NETS_PER_NODE_RANGE = (0.7, 2.4)
_GLOBAL_NETS_PROBABILITY = 0.3
_GLOBAL_NET_COUNT_RANGE = (1, 8)  # integers, excluding the upper bound
_GLOBAL_NET_NODE_FRACTION_RANGE = (0.3, 1)
_BUS_PROBABILITIES = (0, 0.03, 0.1)  # One is chosen per design.
_BUS_WEIGHTS = (2, 4, 8, 16)


def chip(macros: int = 64, seed: int = 0) -> Design:
    """Generate a realistic design, from a floorplan of a few large blocks to many small memories.

    The seed determines the design's style: its utilization (up to 70% for macros, and 80% with
    cells), the variance of macro sizes and aspect ratios, the locality, number and degree
    distribution of nets, the pin positions, and whether it has ports, global nets, and few or many
    standard-cell clusters.

    Args:
        macros: the number of macros.
        seed: the random seed, below 2**32.
    """
    check_size_and_seed(macros, seed)
    rng = np.random.default_rng([seed, macros, 1])
    style = rng.random()
    cluster_count = 0
    log_area_ratio_range = _LOG_AREA_RATIO_RANGE
    if style < _FEW_CLUSTERS_THRESHOLD:
        cluster_count = round(macros * rng.uniform(*_FEW_CLUSTERS_PER_MACRO_RANGE))
    elif style < _MIXED_SIZE_THRESHOLD:
        cluster_count = round(macros * rng.uniform(*_MIXED_SIZE_CLUSTERS_PER_MACRO_RANGE))
        cluster_count = min(cluster_count, _MAX_MIXED_SIZE_CLUSTER_COUNT)
        log_area_ratio_range = _MIXED_SIZE_LOG_AREA_RATIO_RANGE

    has_large_macros = cluster_count or rng.random() < _LARGE_MACROS_PROBABILITY
    macro_sizes = _sample_macro_sizes(
        rng, macros, log_area_ratio_range if has_large_macros else None
    )
    macro_utilization = rng.uniform(
        *(_MACRO_UTILIZATION_RANGE_WITH_CLUSTERS if cluster_count else _MACRO_UTILIZATION_RANGE)
    )
    canvas_area = macro_sizes.prod(axis=1).sum() / macro_utilization
    total_cluster_area = canvas_area * (_TOTAL_UTILIZATION - macro_utilization)
    cluster_areas = rng.lognormal(0, _LOG_CLUSTER_AREA_STD, cluster_count)
    cluster_areas *= total_cluster_area / max(cluster_areas.sum(), _AREA_EPSILON)
    canvas_size = _sample_canvas_size(rng, canvas_area, macro_sizes)

    port_count = 0
    if rng.random() < _PORTS_PROBABILITY:
        port_count = round(macros * math.exp(rng.uniform(*_LOG_PORTS_PER_MACRO_RANGE)))
    port_positions = sample_port_positions(rng, port_count)
    nets, weights = _sample_nets(rng, macro_sizes, cluster_areas, port_positions)
    name = f"chip-{macros}-{seed}"
    return assemble_design(
        name, canvas_size, macro_sizes, cluster_areas, port_positions, nets, weights
    )


def _sample_macro_sizes(
    rng: np.random.Generator, macro_count: int, log_area_ratio_range: tuple[float, float] | None
) -> Array:
    """Sample `macro_count` widths and heights from `rng`, as integer-valued (macros, 2) float64.

    `log_area_ratio_range` bounds the logarithm of a large macro's area over the total macro area.
    If it is None, no macro is enlarged.
    """
    if rng.random() < _UNIQUE_SIZES_PROBABILITY:
        family_count = macro_count
    else:
        family_count = max(2, round(macro_count * rng.uniform(*_FAMILIES_PER_MACRO_RANGE)))
    log_side_std = rng.uniform(*_LOG_SIDE_STD_RANGE)
    sides = _MEDIAN_MACRO_SIDE * rng.lognormal(0, log_side_std, (family_count, 1))
    log_stretch_std = rng.uniform(*_LOG_STRETCH_STD_RANGE)
    if log_stretch_std > _ELONGATED_STD_THRESHOLD:
        log_stretch_std *= 2
    family_sizes = sides * rng.lognormal(0, log_stretch_std, (family_count, 1)) ** [1, -1]
    sizes = family_sizes[rng.permutation(macro_count) % family_count]

    if log_area_ratio_range and macro_count >= _MIN_MACRO_COUNT_FOR_LARGE_MACROS:
        large_count = int(rng.integers(*_LARGE_MACRO_COUNT_RANGE))
        large_macros = rng.choice(macro_count, large_count, replace=False)
        log_area_ratios = rng.uniform(*log_area_ratio_range, (large_count, 1))
        area_ratios = np.exp(log_area_ratios) / large_count**0.5
        target_areas = area_ratios * sizes.prod(axis=1).sum()
        area_scales = target_areas / sizes[large_macros].prod(axis=1)[:, None]
        sizes[large_macros] *= np.sqrt(np.maximum(area_scales, 1))
    return np.ceil(sizes)


def _sample_canvas_size(rng: np.random.Generator, canvas_area: float, macro_sizes: Array) -> Array:
    """Sample a width and height of `canvas_area` from `rng`; grow them until `macro_sizes` fit."""
    axis_scales = rng.lognormal(0, _LOG_CANVAS_STRETCH_STD) ** np.array([1, -1])
    min_canvas_size = _MIN_CANVAS_TO_MACRO_RATIO * macro_sizes.max(axis=0)
    canvas_size = np.ceil(np.maximum(math.sqrt(canvas_area) * axis_scales, min_canvas_size))
    grid_size = max(
        _MIN_PACKING_GRID_SIZE, _PACKING_GRID_SIZE_PER_SQRT_MACRO * math.isqrt(len(macro_sizes))
    )
    while not _can_pack_skyline(macro_sizes / canvas_size, grid_size):
        canvas_size = np.ceil(_CANVAS_GROWTH_FACTOR * canvas_size)
    return canvas_size


def _can_pack_skyline(relative_sizes: Array, grid_size: int) -> bool:
    """Return whether bottom-left skyline packing, largest macro first, fits the canvas.

    `relative_sizes` is (macros, 2), as fractions of the canvas, which has `grid_size` cells a side.
    """
    skyline = np.zeros(grid_size, int)
    sorted_sizes = relative_sizes[np.argsort(-relative_sizes.prod(axis=1))]
    for width, height in count_spanned_cells(sorted_sizes, 1 / grid_size):
        base_heights = sliding_window_view(skyline, width).max(axis=1)
        column = base_heights.argmin()
        skyline[column : column + width] = base_heights.min() + height
    return bool(skyline.max() <= grid_size)


def _sample_node_weights(rng: np.random.Generator, areas: Array) -> Array:
    """Sample from `rng` the relative probability that each node is on a net, given its `areas`."""
    capped_areas = np.minimum(areas, _MAX_AREA_TO_MEDIAN_RATIO * np.median(areas))
    area_exponent = rng.choice(_AREA_EXPONENTS)
    log_noise_std = rng.uniform(*_LOG_NODE_WEIGHT_STD_RANGE)
    return capped_areas**area_exponent * rng.lognormal(0, log_noise_std, len(areas))


def _sample_nets(
    rng: np.random.Generator, macro_sizes: Array, cluster_areas: Array, port_positions: Array
) -> tuple[list[list[Pin]], list[float]]:
    """Sample the nets of `chip` and their weights from `rng`.

    Nets connect nodes that are close in a random latent floorplan, which mimics a design hierarchy.
    `macro_sizes`, `cluster_areas` and `port_positions` are as in `assemble_design`.
    """
    # Core nodes are the macros and clusters. `core_nodes` maps a core index to a node index.
    macro_count = len(macro_sizes)
    port_count = len(port_positions)
    core_count = macro_count + len(cluster_areas)
    core_nodes = np.r_[:macro_count, macro_count + port_count : core_count + port_count]
    positions = rng.random((core_count, 2))
    node_weights = _sample_node_weights(rng, np.r_[macro_sizes.prod(axis=1), cluster_areas])
    locality = rng.uniform(*_LOCALITY_RANGE)
    has_edge_pins = rng.random() < _EDGE_PINS_PROBABILITY

    def sample_sinks(
        point: Array, sink_count: int, locality: float, excluded_index: int = -1
    ) -> list[int]:
        """Sample up to `sink_count` nodes near `point`, other than core index `excluded_index`."""
        distances = np.abs(positions - point).sum(axis=1) + core_count**-0.5
        sink_weights = node_weights * distances**-locality
        sink_weights *= np.arange(core_count) != excluded_index
        sink_count = min(sink_count, int(np.count_nonzero(sink_weights)))
        probabilities = sink_weights / sink_weights.sum()
        sinks = rng.choice(core_count, sink_count, replace=False, p=probabilities)
        return core_nodes[sinks].tolist()

    nets = []
    if len(cluster_areas):
        two_pin_probability = rng.uniform(*_TWO_PIN_PROBABILITY_RANGE_WITH_CLUSTERS)
    else:
        two_pin_probability = rng.uniform(*_TWO_PIN_PROBABILITY_RANGE)
    core_net_count = 0
    if core_count > 1:
        core_net_count = round(core_count * math.exp(rng.uniform(*_LOG_NETS_PER_NODE_RANGE)))
    drivers = rng.choice(core_count, core_net_count, p=node_weights / node_weights.sum())
    for driver in drivers.tolist():
        sink_count = int(rng.geometric(two_pin_probability))
        sinks = sample_sinks(positions[driver], sink_count, locality, excluded_index=driver)
        nets.append([int(core_nodes[driver]), *sinks])

    port_locality = locality if rng.random() < _LOCAL_PORT_NETS_PROBABILITY else 0.0
    for port, port_position in enumerate(port_positions):
        sink_count = int(rng.geometric(_PORT_TWO_PIN_PROBABILITY))
        nets.append([macro_count + port, *sample_sinks(port_position, sink_count, port_locality)])

    if rng.random() < _GLOBAL_NETS_PROBABILITY and core_count > 1:
        for _ in range(rng.integers(*_GLOBAL_NET_COUNT_RANGE)):
            degree = round(core_count * rng.uniform(*_GLOBAL_NET_NODE_FRACTION_RANGE)) + 1
            nets.append(sample_sinks(positions[0], degree, locality=0))

    is_bus = rng.random(len(nets)) < rng.choice(_BUS_PROBABILITIES)
    weights = np.where(is_bus, rng.choice(_BUS_WEIGHTS, len(nets)), 1.0)
    edge_pin_sizes = macro_sizes if has_edge_pins else macro_sizes[:0]
    net_pins = [[sample_pin(rng, edge_pin_sizes, node) for node in net] for net in nets]
    return net_pins, weights.tolist()
