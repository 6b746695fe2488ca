"""A design's nets as a linear operator on the distributions of its macros' positions.

Along one axis, the distance d between two pins has the Fourier series
|d| = 1/2 - 4 sum(cos(k d) / k^2) over k = pi, 3 pi, ... The expected length of a macro's nets, as a
function of its position, is therefore linear in the Fourier coefficients of its neighbors'
distributions, and a pin offset is only a phase shift. Positions are fractions of the canvas.
"""

from typing import NamedTuple

import numpy as np
import scipy.sparse

from chipplace_env.core.geometry import Array, concatenate_ranges
from chipplace_env.jit.decorators import sum_kernel

from ..design_graph import DesignGraph

# In macros. Larger nets are ignored: they span the chip wherever any one of their macros is.
_MAX_NET_DEGREE = 64
_DEGREE_EPSILON = 1e-6  # Prevents division by zero when the feature `degree` is 1.


class PinPairs(NamedTuple):
    """Directed two-pin connections. Each attracts a pin of `target` to a pin of `source`.

    Attributes:
        target: (pairs,) macro indices.
        source: (pairs,) macro indices, or -1 for a fixed pin, whose offset is from the origin.
        weight: (pairs, 2), for each axis.
        target_offset: (pairs, 2), the pin's offset from the center of `target`.
        source_offset: (pairs, 2), the pin's offset from the center of `source`.
    """

    target: Array
    source: Array
    weight: Array
    target_offset: Array
    source_offset: Array


def build_pin_pairs(graph: DesignGraph) -> PinPairs:
    """Return the pin pairs of `graph`: from its pins if it has them, else from its edges."""
    if graph.pin_index is None:
        return _build_pairs_from_edges(graph)
    return _build_pairs_from_pins(graph)


def _build_pairs_from_pins(graph: DesignGraph) -> PinPairs:
    """Expand each net of `graph` into a clique of pin pairs."""
    pin_index = np.asarray(graph.pin_index)
    net, macro = pin_index[0], pin_index[1]
    pin_offset = np.asarray(graph.pin_offset)
    pin_weight = np.asarray(graph.pin_weight)
    # Merge all the pins of one macro on one net into a single pin at their mean offset.
    _, first_pin, merged_pin, pin_count = np.unique(
        net * (len(graph.nodes) + 1) + macro + 1,
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    offset = np.column_stack(
        [np.bincount(merged_pin, axis_offset) / pin_count for axis_offset in pin_offset.T]
    )
    net, macro, weight = net[first_pin], macro[first_pin], pin_weight[first_pin]

    net_start = np.searchsorted(net, net)
    net_degree = np.searchsorted(net, net, "right") - net_start
    is_target = (net_degree <= _MAX_NET_DEGREE) & (macro >= 0)
    pair_count = np.where(is_target, net_degree, 0)
    target_pin = np.repeat(np.arange(len(net)), pair_count)
    source_pin = concatenate_ranges(net_start, pair_count)
    is_distinct = target_pin != source_pin
    target_pin, source_pin = target_pin[is_distinct], source_pin[is_distinct]
    # For uniformly random pins, this is the expected span over the expected sum of pair distances.
    clique_weight = 6 / (net_degree * (net_degree + 1))
    return PinPairs(
        target=macro[target_pin],
        source=macro[source_pin],
        weight=weight[target_pin] * clique_weight[target_pin, None],
        target_offset=offset[target_pin],
        source_offset=offset[source_pin],
    )


def _build_pairs_from_edges(graph: DesignGraph) -> PinPairs:
    """Return center-to-center pairs for the edges of `graph`, plus one fixed pin per macro.

    The default observation has no pins, so a macro's connections to fixed pins are replaced by one
    to its initial position.
    """
    source, target = np.asarray(graph.edge_index)
    edge_weight = np.asarray(graph.edge_weight)
    degree_feature, fixed_fraction = np.asarray(graph.get_features("degree", "anchored"), float).T
    degree = degree_feature / np.maximum(1 - degree_feature, _DEGREE_EPSILON)
    macros = np.arange(len(degree))
    movable_degree = degree * (1 - fixed_fraction)
    weight = edge_weight * movable_degree[target] / np.bincount(target, edge_weight)[target]
    zero_offset = np.zeros((len(weight) + len(macros), 2))
    initial_position = graph.get_features("sketch_x", "sketch_y")
    return PinPairs(
        target=np.append(target, macros),
        source=np.append(source, np.full(len(macros), -1)),
        weight=np.tile(np.append(weight, degree * fixed_fraction)[:, None], 2),
        target_offset=zero_offset,
        source_offset=np.vstack([zero_offset[: len(weight)], initial_position]),
    )


class FourierWirelengthOperator:
    """Maps the Fourier coefficients of position distributions to those of expected wirelengths.

    The unit of wirelength is the cost of moving a macro of mean degree by `macro_side`.

    Args:
        pairs: The connections.
        macro_count: The number of macros.
        mirror_count: The number of mirror states per axis, 1 or 2.
        frequencies: The angular frequencies of the series, odd multiples of pi.
        macro_side: The typical side of a macro, as a fraction of the canvas.

    Attributes:
        shape: Of a set of complex coefficients: (macros, mirror states, axis, frequencies).
        degree: (macros,), the weighted degrees relative to their mean.
        fixed_pin_coefficients: The coefficients of the wirelength to fixed pins, of that shape.
        target: (edges,), the target macro of each connected pair of macros.
        source: (edges,), its source macro.
        filters: (edges, target's mirror state, source's mirror state, 2 * frequencies), complex.
    """

    def __init__(
        self,
        pairs: PinPairs,
        macro_count: int,
        mirror_count: int,
        frequencies: Array,
        macro_side: float,
    ) -> None:
        self.shape = macro_count, mirror_count, 2, len(frequencies)
        degree = np.bincount(pairs.target, pairs.weight.mean(axis=1), macro_count)
        mean_degree = degree.mean() or 1.0
        self.degree = degree / mean_degree
        mirror_signs = np.array([1, -1])[:mirror_count, None, None]

        def compute_phase_factors(offset: Array) -> Array:
            phase = offset[:, None, :, None] * mirror_signs * frequencies
            return np.exp(1j * phase.astype(np.float32))

        series_coefficients = -4 / frequencies**2 / mean_degree / macro_side
        amplitudes = (pairs.weight[:, None, :, None] * series_coefficients).astype(np.float32)
        target_factors = amplitudes * compute_phase_factors(pairs.target_offset)
        source_factors = compute_phase_factors(-pairs.source_offset)
        # The shape is (pairs, target's mirror state, source's mirror state, axis, frequencies).
        pair_filters = target_factors[:, :, None] * source_factors[:, None]

        # Sum the filters of all the pin pairs between the same two macros.
        edge_keys, pair_edge = np.unique(
            pairs.target * (macro_count + 1) + pairs.source + 1, return_inverse=True
        )
        edge_count, pair_count = len(edge_keys), len(pair_edge)
        summation_matrix = scipy.sparse.csr_array(
            (np.ones(pair_count, np.float32), (pair_edge, np.arange(pair_count))),
            (edge_count, pair_count),
        )
        filter_size = mirror_count**2 * 2 * len(frequencies)
        filters = summation_matrix @ pair_filters.reshape(pair_count, filter_size)
        filters = filters.reshape(edge_count, mirror_count, *self.shape[1:])

        target, shifted_source = np.divmod(edge_keys, macro_count + 1)
        is_fixed = shifted_source == 0
        is_movable = shifted_source > 0
        self.fixed_pin_coefficients = np.zeros(self.shape, np.complex64)
        self.fixed_pin_coefficients[target[is_fixed]] = filters[is_fixed, :, 0]
        self.target = target[is_movable]
        self.source = shifted_source[is_movable] - 1
        filters = filters.reshape(edge_count, mirror_count, mirror_count, 2 * len(frequencies))
        self.filters = filters[is_movable]

    def compute_wirelength_coefficients(
        self, coefficients: Array, edge_mask: Array | None = None
    ) -> Array:
        """Return the coefficients of each macro's expected wirelength to the other macros.

        Args:
            coefficients: (candidates, *`shape`) complex64, of the position distributions. The
                result has the same shape and dtype.
            edge_mask: (edges,) bool, the edges to include. By default all are.
        """
        edges = np.arange(len(self.target)) if edge_mask is None else np.flatnonzero(edge_mask)
        inputs = coefficients.reshape(*coefficients.shape[:3], -1)
        outputs = np.zeros_like(inputs)
        _apply_filters(edges, self.target, self.source, self.filters, inputs, outputs)
        return outputs.reshape(coefficients.shape)


@sum_kernel
def _apply_filters(
    edges: Array, target: Array, source: Array, filters: Array, inputs: Array, outputs: Array
) -> None:
    """For each index in `edges`, add `filters` x `inputs` at `source` to `outputs` at `target`.

    `inputs` and `outputs` are (candidates, macros, mirror states, 2 * frequencies).
    """
    for candidate in range(len(inputs)):
        for edge in edges:
            for target_mirror in range(filters.shape[1]):
                total = outputs[candidate, target[edge], target_mirror]
                for source_mirror in range(filters.shape[2]):
                    gain = filters[edge, target_mirror, source_mirror]
                    coefficients = inputs[candidate, source[edge], source_mirror]
                    for frequency in range(len(total)):
                        total[frequency] += gain[frequency] * coefficients[frequency]
