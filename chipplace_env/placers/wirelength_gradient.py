"""The gradients of two smooth approximations of half-perimeter wirelength (HPWL).

Long runs need the weighted-average model, whose gradient is smooth (Hsu, Chang and Balabanov,
"TSV-Aware Analytical Placement for 3D IC Designs", DAC 2011). A few large steps work better with
the truncated model, in which only the pins near a net's bounding box have a gradient.
"""

from typing import Any, NamedTuple

import numpy as np

from ..core.geometry import Array
from ..core.hpwl import Nets
from ..jit.decorators import inline_kernel, kernel, sum_kernel

_BATCH_SIZE = 128  # nets that are processed as one vector
_ACCUMULATOR_COUNT = 6  # per net


class WirelengthWorkspace(NamedTuple):
    """Scratch arrays for one batch of nets.

    Attributes:
        pins: a flat buffer for the pin coordinates, which their gradients then replace.
        accumulators: (`_ACCUMULATOR_COUNT`, `_BATCH_SIZE`), the bounds and sums of each net.
    """

    pins: Array
    accumulators: Array


def allocate_wirelength_workspace(nets: Nets, dtype: type) -> WirelengthWorkspace:
    """Return a workspace for `nets`, in which the gradient is computed at precision `dtype`."""
    max_degree = int(np.diff(nets.start).max(initial=1))
    max_pin_count = _BATCH_SIZE * min(max_degree, len(nets.node) // _BATCH_SIZE + 1)
    return WirelengthWorkspace(
        np.zeros(2 * max_pin_count, dtype), np.zeros((_ACCUMULATOR_COUNT, _BATCH_SIZE), dtype)
    )


@inline_kernel
def _approximate_exp(x: Any) -> Any:
    """Return max(1 + `x` / 16, 0.1) ** 16, which is close to exp(x) for x <= 0 and vectorizes."""
    power = max(np.float32(1) + x * np.float32(1 / 16), np.float32(0.1))
    for _ in range(4):
        power *= power
    return power


@sum_kernel
def _compute_truncated_gradient(
    coordinates: Array, weight: Array, smoothing: float, accumulators: Array
) -> None:
    """Replace pin coordinates on one axis by the gradient of the truncated model.

    Each side of a net's bounding box distributes the net's weight over the pins within `smoothing`
    of it, in proportion to how close they are.

    Args:
        coordinates: (degree, nets), overwritten.
        weight: (nets,).
        smoothing: a length, in the design's units.
        accumulators: scratch.
    """
    low, high = accumulators[0], accumulators[1]
    # These hold sums first, and then the net's weight divided by those sums.
    low_scale, high_scale = accumulators[2], accumulators[3]
    net_count = len(weight)
    for net in range(net_count):
        low[net], high[net] = np.inf, -np.inf
        low_scale[net], high_scale[net] = 0.0, 0.0
    for pin in range(len(coordinates)):
        for net in range(net_count):
            low[net] = min(low[net], coordinates[pin, net] + smoothing)
            high[net] = max(high[net], coordinates[pin, net] - smoothing)
    for pin in range(len(coordinates)):
        for net in range(net_count):
            low_scale[net] += max(low[net] - coordinates[pin, net], 0.0)
            high_scale[net] += max(coordinates[pin, net] - high[net], 0.0)
    for net in range(net_count):
        low_scale[net], high_scale[net] = (
            weight[net] / low_scale[net],
            weight[net] / high_scale[net],
        )
    for pin in range(len(coordinates)):
        for net in range(net_count):
            high_excess = max(coordinates[pin, net] - high[net], 0.0)
            low_excess = max(low[net] - coordinates[pin, net], 0.0)
            coordinates[pin, net] = high_scale[net] * high_excess - low_scale[net] * low_excess


@sum_kernel
def _compute_weighted_average_gradient(
    coordinates: Array, weight: Array, smoothing: float, accumulators: Array
) -> float:
    """Replace pin coordinates on one axis by the gradient of the weighted-average model.

    Args:
        coordinates: (degree, nets), overwritten.
        weight: (nets,).
        smoothing: the model's gamma, in the design's units.
        accumulators: scratch.

    Returns:
        The exact weighted length of the nets on this axis.
    """
    low, high = accumulators[0], accumulators[1]
    # For each side these hold sum(exp(z)) and sum(z * exp(z)) first, where z is a pin's exponent.
    # They then become the factors in the gradient, scale * exp(z) * (bias + z).
    high_scale, high_bias = accumulators[2], accumulators[3]
    low_scale, low_bias = accumulators[4], accumulators[5]
    net_count = len(weight)
    inverse_smoothing = np.float32(1 / smoothing)
    length = 0.0
    for net in range(net_count):
        low[net] = high[net] = coordinates[0, net]
        high_scale[net] = high_bias[net] = low_scale[net] = low_bias[net] = 0
    for pin in range(1, len(coordinates)):
        for net in range(net_count):
            low[net], high[net] = (
                min(low[net], coordinates[pin, net]),
                max(high[net], coordinates[pin, net]),
            )
    for pin in range(len(coordinates)):
        for net in range(net_count):
            high_exponent = (coordinates[pin, net] - high[net]) * inverse_smoothing
            low_exponent = (low[net] - coordinates[pin, net]) * inverse_smoothing
            high_scale[net] += _approximate_exp(high_exponent)
            high_bias[net] += _approximate_exp(high_exponent) * high_exponent
            low_scale[net] += _approximate_exp(low_exponent)
            low_bias[net] += _approximate_exp(low_exponent) * low_exponent
    for net in range(net_count):
        high_bias[net], low_bias[net] = (
            1 - high_bias[net] / high_scale[net],
            1 - low_bias[net] / low_scale[net],
        )
        high_scale[net], low_scale[net] = (
            weight[net] / high_scale[net],
            weight[net] / low_scale[net],
        )
        length += weight[net] * (high[net] - low[net])
    for pin in range(len(coordinates)):
        for net in range(net_count):
            high_exponent = (coordinates[pin, net] - high[net]) * inverse_smoothing
            low_exponent = (low[net] - coordinates[pin, net]) * inverse_smoothing
            high_term = (
                high_scale[net] * _approximate_exp(high_exponent) * (high_bias[net] + high_exponent)
            )
            low_term = (
                low_scale[net] * _approximate_exp(low_exponent) * (low_bias[net] + low_exponent)
            )
            coordinates[pin, net] = high_term - low_term
    return length


@kernel
def compute_wirelength_gradient(
    nets: Nets,
    centre: Array,
    origin: tuple[float, float],
    smoothing: float,
    gradient: Array,
    workspace: WirelengthWorkspace,
    use_weighted_average: bool | None,
) -> float:
    """Compute the gradient of the smoothed wirelength, vectorized over nets of equal degree.

    Args:
        nets: sorted by degree.
        centre: (nodes, 2).
        origin: subtracted from the pin positions before their cast to the workspace's dtype.
        smoothing: the smoothing length, in the design's units.
        gradient: (nodes, 2), overwritten.
        workspace: allocated for `nets`.
        use_weighted_average: True for the weighted-average model, or None for the truncated model.
            numba resolves a test for None at compile time, and compiles only one model.

    Returns:
        The exact weighted HPWL with the weighted-average model, and 0 with the truncated model.
    """
    gradient.reshape(gradient.size)[:] = 0
    first_net = 0
    length = 0.0
    while first_net < len(nets.weight):
        first_pin = nets.start[first_net]
        degree = nets.start[first_net + 1] - nets.start[first_net]
        net_count = min(_BATCH_SIZE, len(nets.weight) - first_net)
        while nets.start[first_net + net_count] - nets.start[first_net + net_count - 1] != degree:
            net_count -= 1
        end_pin = first_pin + degree * net_count
        batch = workspace.pins[: 2 * degree * net_count].reshape(2, degree, net_count)
        nodes = nets.node[first_pin:end_pin].reshape(net_count, degree)
        offsets = nets.offset[first_pin:end_pin].reshape(net_count, degree, 2)
        for pin in range(degree):
            for net in range(net_count):
                batch[0, pin, net] = centre[nodes[net, pin], 0] + offsets[net, pin, 0] - origin[0]
                batch[1, pin, net] = centre[nodes[net, pin], 1] + offsets[net, pin, 1] - origin[1]
        for axis in range(2):
            coordinates = batch[axis]
            weight = nets.weight[first_net : first_net + net_count]
            if use_weighted_average is None:
                _compute_truncated_gradient(coordinates, weight, smoothing, workspace.accumulators)
            else:
                length += _compute_weighted_average_gradient(
                    coordinates, weight, smoothing, workspace.accumulators
                )
        for pin in range(degree):
            for net in range(net_count):
                for axis in range(2):
                    gradient[nodes[net, pin], axis] += batch[axis, pin, net]
        first_net += net_count
    return length
