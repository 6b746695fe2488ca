"""The `clustered`, `tutorial`, `planted` and `soc` generators, and helpers shared with `chip`.

The constants and the order of the random draws define the designs in the suites, which must never
change. A `*_RANGE` holds the bounds of a uniform distribution.
"""

import math
from dataclasses import replace
from itertools import permutations, product

import numpy as np

from ..core import limits
from ..core.design import Design
from ..core.errors import ChipplaceError, check_count, check_non_negative
from ..core.geometry import Array
from ..io.design_factory import make_design
from .sink_sampler import SinkSampler

Pin = tuple[int, float, float]  # node index, dx, dy

TUTORIAL_BEST_KNOWN = 109.194254  # the lowest known wirelength of the tutorial design

# `clustered`: the probability that a pair of macros shares a net, and that net's weight.
_TUTORIAL_MACRO_COUNT = 16
_INTRA_CLUSTER_PROBABILITY = 0.55
_INTER_CLUSTER_PROBABILITY = 0.08  # up to the tutorial's macro count
_INTRA_CLUSTER_WEIGHT_RANGE = (2, 5)
_INTER_CLUSTER_WEIGHT_RANGE = (0.5, 1.5)

# `planted`: a net's height and width in grid cells, and the probability of one at each position.
_PLANTED_NET_SHAPES = ((1, 2, 0.8), (2, 1, 0.8), (2, 2, 0.3), (2, 3, 0.1), (3, 2, 0.1))
_PLANTED_WEIGHT_RANGE = (1, 6)  # integers, excluding the upper bound

# `soc`: macro sizes.
_FAMILIES_PER_MACRO_RANGE = (0.05, 0.8)
_MEDIAN_MACRO_SIDE = 40  # design units
_LOG_SIDE_STD_RANGE = (0.1, 0.45)
_LOG_STRETCH_STD = 0.2  # The stretch multiplies a family's width and divides its height.
_MACROS_PER_LARGE_MACRO = 20  # At most one in this many macros is enlarged.
_MAX_LARGE_MACRO_COUNT = 4
_LARGE_MACRO_SCALE_RANGE = (1.5, 4)  # of each side

# `soc`: the canvas, ports and clusters.
_UTILIZATION_RANGE = (0.3, 0.65)
_PORTS_PER_MACRO_RANGE = (-0.7, 2.5)  # A negative sample gives no ports.
_CLUSTER_AREA_SCALE_RANGE = (0.5, 1.5)  # relative to the mean cluster area
_MACRO_TO_CLUSTER_AREA_RATIO = 2  # of the total areas, in expectation
_CANVAS_STRETCH_RANGE = (0.85, 1.18)  # multiplies the width and divides the height
_MIN_CANVAS_TO_MACRO_RATIO = 1.5  # on each axis, relative to the longest macro
_CANVAS_GROWTH_FACTOR = 1.1  # per side and iteration, until the largest macros fit
_PACKED_MACRO_COUNT = 4  # the number of largest macros whose sequence pairs are enumerated

# `soc`: nets.
_AREA_EXPONENT_RANGE = (0, 0.7)  # A node's sampling weight is its area to this power.
_LOCALITY_RANGE = (1.5, 5)  # the exponent of the sink probability's decay with distance
_EDGE_PINS_PROBABILITY = 0.6  # that a design's macro pins are on edges and not at centers
_NETS_PER_NODE_RANGE = (2, 6)
_TWO_PIN_PROBABILITY = 0.75  # the parameter of the geometric distribution of sink counts
_BUS_PROBABILITY = 0.05
_BUS_WEIGHTS = (4, 8, 16)

_PIN_STEPS_PER_UNIT = 10  # Pin offsets are rounded to multiples of its reciprocal.


def check_size_and_seed(macro_count: int, seed: int) -> None:
    """Raise ChipplaceError unless `macro_count` and `seed` are valid arguments of a generator."""
    limits.check_limit(limits.MACRO_COUNT, check_count("macros", macro_count), "generator")
    if check_count("seed", seed, minimum=0) >= 2**32:
        raise ChipplaceError(f"a generator's seed must be below 2**32, got {seed}")


def clustered(macros: int = 16, seed: int = 42, clusters: int | None = None) -> Design:
    """Generate the tutorial's netlist at any size: unit macros in strongly connected groups.

    Args:
        macros: the number of macros.
        seed: the random seed, below 2**32.
        clusters: the number of groups to which the macros are randomly assigned;
            ceil(sqrt(macros)) by default.
    """
    check_size_and_seed(macros, seed)
    side = math.ceil(math.sqrt(macros))
    cluster_count = check_count("clusters", side if clusters is None else clusters)
    rng = np.random.RandomState(seed)
    labels = rng.randint(0, cluster_count, size=macros).tolist()
    # Scaled so that a macro has about as many inter-cluster nets as in the tutorial, at any size.
    inter_cluster_probability = _INTER_CLUSTER_PROBABILITY * min(1, _TUTORIAL_MACRO_COUNT / macros)
    nets = []
    weights = []
    for i in range(macros):
        for j in range(i + 1, macros):
            if labels[i] == labels[j]:
                probability = _INTRA_CLUSTER_PROBABILITY
                weight_range: tuple[float, float] = _INTRA_CLUSTER_WEIGHT_RANGE
            else:
                probability = inter_cluster_probability
                weight_range = _INTER_CLUSTER_WEIGHT_RANGE
            if rng.random() < probability:
                nets.append((i, j))
                weights.append(rng.uniform(*weight_range))
    name = f"clustered-{macros}-{seed}"
    design = make_design((side, side), [(1, 1)] * macros, nets, weights=weights, name=name)
    return design.with_provenance(labels=tuple(labels))


def tutorial() -> Design:
    """Return the tutorial design: 16 unit macros on a 4 x 4 grid."""
    return replace(clustered(), name="tutorial").with_provenance(best_known=TUTORIAL_BEST_KNOWN)


def planted(macros: int = 36, seed: int = 0) -> Design:
    """Generate unit macros with a known optimal placement, which `design.placement()` returns.

    In that placement every net fills a small rectangle of grid cells, and no arrangement of as many
    macros has a shorter half-perimeter than that rectangle.

    Args:
        macros: the number of macros.
        seed: the random seed, below 2**32.
    """
    check_size_and_seed(macros, seed)
    rng = np.random.default_rng(seed)
    column_count = math.ceil(math.sqrt(macros))
    row_count = -(-macros // column_count)
    macro_by_cell = np.full(row_count * column_count, -1)
    macro_by_cell[:macros] = rng.permutation(macros)
    layout = macro_by_cell.reshape(row_count, column_count)

    nets = []
    weights = []
    optimum = 0
    for height, width, probability in _PLANTED_NET_SHAPES:
        for row, column in np.argwhere(rng.random((row_count, column_count)) < probability):
            window = layout[row : row + height, column : column + width]
            if window.size == height * width and window.min() >= 0:
                weight = int(rng.integers(*_PLANTED_WEIGHT_RANGE))
                nets.append(window.ravel().tolist())
                weights.append(weight)
                optimum += weight * (height + width - 2)

    name = f"planted-{macros}-{seed}"
    canvas = column_count, row_count
    design = make_design(canvas, [(1, 1)] * macros, nets, weights=weights, name=name)
    rows, columns = np.divmod(np.argsort(macro_by_cell[:macros]), column_count)
    centres = np.column_stack([columns, rows]) + 0.5
    return design.with_netlist(centre=centres).with_provenance(best_known=float(optimum))


def soc(
    macros: int = 64,
    seed: int = 0,
    *,
    utilisation: float | None = None,
    ports: int | None = None,
    clusters: int = 0,
) -> Design:
    """Generate an SoC-like design: families of macros of mixed sizes, local nets, buses and ports.

    Args:
        macros: the number of macros.
        seed: the random seed, below 2**32. It also determines the variance of the macro sizes, the
            locality of the nets and the number of nets per macro.
        utilisation: the fraction of the canvas that macros and clusters fill, between 0 and 1;
            random by default. The canvas is enlarged if the largest macros would not fit.
        ports: the number of IO pins; random by default.
        clusters: the number of soft standard-cell clusters.
    """
    check_size_and_seed(macros, seed)
    rng = np.random.default_rng([seed, macros])
    # Both are always sampled, so that passing either argument does not shift the random stream.
    sampled_utilization = rng.uniform(*_UTILIZATION_RANGE)
    ports_per_macro = rng.uniform(*_PORTS_PER_MACRO_RANGE)
    if utilisation is None:
        utilisation = sampled_utilization
    if ports is None:
        port_count = max(0, round(ports_per_macro * macros))
    else:
        port_count = check_count("ports", ports, 0)
    limits.check_limit(
        limits.NODE_COUNT, port_count + check_count("clusters", clusters, 0), "generator"
    )
    if not 0 < check_non_negative("utilisation", utilisation) < 1:
        raise ChipplaceError(f"utilisation must be above 0 and below 1, got {utilisation}")

    macro_sizes = _sample_macro_sizes(rng, macros)
    macro_area = macro_sizes.prod(axis=1).sum()
    area_scales = rng.uniform(*_CLUSTER_AREA_SCALE_RANGE, clusters)
    cluster_areas = area_scales * macro_area / max(_MACRO_TO_CLUSTER_AREA_RATIO * clusters, 1)

    axis_scales = rng.uniform(*_CANVAS_STRETCH_RANGE) ** np.array([1, -1])
    canvas_size = np.sqrt((macro_area + cluster_areas.sum()) / utilisation) * axis_scales
    min_canvas_size = _MIN_CANVAS_TO_MACRO_RATIO * macro_sizes.max(axis=0)
    canvas_size = np.ceil(np.maximum(canvas_size, min_canvas_size))
    while not _can_pack_largest_macros(macro_sizes, canvas_size):
        canvas_size = np.ceil(_CANVAS_GROWTH_FACTOR * canvas_size)

    port_positions = sample_port_positions(rng, port_count)
    nets, weights = _sample_nets(rng, macro_sizes, cluster_areas, port_positions)
    name = f"soc-{macros}-{seed}"
    return assemble_design(
        name, canvas_size, macro_sizes, cluster_areas, port_positions, nets, weights
    )


def _sample_macro_sizes(rng: np.random.Generator, macro_count: int) -> Array:
    """Sample `macro_count` widths and heights from `rng`, as integer-valued (macros, 2) float64.

    Like memories, macros come in families of one size, and a few are much larger than the rest.
    """
    family_count = max(2, round(macro_count * rng.uniform(*_FAMILIES_PER_MACRO_RANGE)))
    log_side_std = rng.uniform(*_LOG_SIDE_STD_RANGE)
    sides = _MEDIAN_MACRO_SIDE * np.exp(rng.normal(0, log_side_std, (family_count, 1)))
    family_sizes = sides * np.exp(rng.normal(0, _LOG_STRETCH_STD, (family_count, 1)) * [1, -1])
    sizes = family_sizes[rng.integers(family_count, size=macro_count)]

    max_large_count = min(macro_count // _MACROS_PER_LARGE_MACRO, _MAX_LARGE_MACRO_COUNT)
    large_count = rng.integers(1 + max_large_count)
    large_macros = rng.integers(macro_count, size=large_count)
    sizes[large_macros] *= rng.uniform(*_LARGE_MACRO_SCALE_RANGE, (len(large_macros), 1))
    return np.ceil(sizes)


def _can_pack_largest_macros(macro_sizes: Array, canvas_size: Array) -> bool:
    """Return whether the largest of `macro_sizes` fit in `canvas_size` without overlap.

    A few macros may not fit even though their total area does, so this enumerates their sequence
    pairs (Murata, Fujiyoshi, Nakatake and Kajitani, "VLSI Module Placement Based on
    Rectangle-Packing by the Sequence-Pair", IEEE TCAD, 1996).
    """
    sizes = macro_sizes[np.argsort(-macro_sizes.prod(axis=1))[:_PACKED_MACRO_COUNT]]
    for first_sequence, second_rank in product(permutations(range(len(sizes))), repeat=2):
        upper_right = np.zeros(sizes.shape)
        for position, macro in enumerate(first_sequence):
            for predecessor in first_sequence[:position]:
                axis = int(second_rank[predecessor] > second_rank[macro])
                upper_right[macro, axis] = max(
                    upper_right[macro, axis], upper_right[predecessor, axis]
                )
            upper_right[macro] += sizes[macro]
        if (upper_right <= canvas_size).all():
            return True
    return False


def _sample_nets(
    rng: np.random.Generator, macro_sizes: Array, cluster_areas: Array, port_positions: Array
) -> tuple[list[list[Pin]], list[float]]:
    """Sample the nets of `soc` and their weights from `rng`.

    Nets connect nodes that are close in a random latent floorplan, which mimics a design hierarchy.
    `macro_sizes`, `cluster_areas` and `port_positions` are as in `assemble_design`.
    """
    macro_count = len(macro_sizes)
    ports_end = macro_count + len(port_positions)
    macro_positions = rng.random((macro_count, 2))
    cluster_positions = rng.random((len(cluster_areas), 2))
    positions = np.vstack([macro_positions, port_positions, cluster_positions])
    core_nodes = np.r_[:macro_count, ports_end : len(positions)]  # macros and clusters
    areas = np.r_[macro_sizes.prod(axis=1), cluster_areas]
    node_weights = areas ** rng.uniform(*_AREA_EXPONENT_RANGE)
    locality = rng.uniform(*_LOCALITY_RANGE)
    has_edge_pins = rng.random() < _EDGE_PINS_PROBABILITY
    edge_pin_sizes = macro_sizes if has_edge_pins else macro_sizes[:0]

    core_net_count = 0
    if len(core_nodes) > 1:
        core_net_count = round(len(core_nodes) * rng.uniform(*_NETS_PER_NODE_RANGE))
    core_drivers = rng.choice(core_nodes, core_net_count, p=node_weights / node_weights.sum())

    sampler = SinkSampler(positions, core_nodes, node_weights, locality)
    nets = []
    weights = []
    for driver in [*core_drivers.tolist(), *range(macro_count, ports_end)]:
        sink_count = int(rng.geometric(_TWO_PIN_PROBABILITY))
        sinks = sampler.sample_sinks(rng, driver, sink_count)
        nets.append([sample_pin(rng, edge_pin_sizes, node) for node in (driver, *sinks)])
        is_bus = rng.random() < _BUS_PROBABILITY
        weights.append(float(rng.choice(_BUS_WEIGHTS)) if is_bus else 1.0)
    return nets, weights


def assemble_design(
    name: str,
    canvas_size: Array,
    macro_sizes: Array,
    cluster_areas: Array,
    port_positions: Array,
    nets: list[list[Pin]],
    weights: list[float],
) -> Design:
    """Build a Design from a generator's samples. Its nodes are macros, then ports, then clusters.

    Args:
        name: the design's name.
        canvas_size: (2,) width and height, in design units.
        macro_sizes: (macros, 2) widths and heights.
        cluster_areas: (clusters,) the areas of the soft clusters.
        port_positions: (ports, 2) positions, as fractions of the canvas size.
        nets: the pins of each net.
        weights: the weight of each net.
    """
    port_points = (port_positions * canvas_size).round(1)
    return make_design(
        canvas_size.tolist(),
        macro_sizes.tolist(),
        nets,
        weights=weights,
        ports=[(f"p{index}", *point) for index, point in enumerate(port_points)],
        clusters=[(f"c{index}", area) for index, area in enumerate(cluster_areas)],
        name=name,
    )


def sample_port_positions(rng: np.random.Generator, port_count: int) -> Array:
    """Sample `port_count` points on the unit square's boundary from `rng`, as (ports, 2)."""
    positions = rng.random((port_count, 2))
    sides = rng.integers(2, size=port_count)
    axes = rng.integers(2, size=port_count)
    positions[np.arange(port_count), axes] = sides
    return positions


def sample_pin(rng: np.random.Generator, sizes: Array, node: int) -> Pin:
    """Sample from `rng` a pin on the edge of `node`; at its center if `sizes` has no such row."""
    if node >= len(sizes):
        return node, 0.0, 0.0
    fractions = [rng.random() - 0.5, rng.random() - 0.5]
    side = int(rng.integers(2))
    axis = rng.integers(2)
    fractions[axis] = side - 0.5
    width, height = sizes[node].tolist()
    return node, _round_pin_offset(fractions[0] * width), _round_pin_offset(fractions[1] * height)


def _round_pin_offset(offset: float) -> float:
    """Round `offset` to a multiple of 1 / `_PIN_STEPS_PER_UNIT`, keeping the sign of a zero."""
    return math.copysign(round(offset * _PIN_STEPS_PER_UNIT) / _PIN_STEPS_PER_UNIT, offset)
