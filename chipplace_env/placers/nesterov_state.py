"""The state of Nesterov's method for global placement, and the kernels of one iteration."""

import math
from typing import NamedTuple

from ..core.geometry import Array
from ..core.hpwl import Nets, compute_weighted_net_hpwl
from ..jit.decorators import kernel, sum_kernel

# These prevent division by zero.
_PRECONDITIONER_EPSILON = 1e-100
_GRADIENT_CHANGE_EPSILON = 1e-300


class NesterovState(NamedTuple):
    """The n movable objects, ordered by field: each field's nodes, followed by its fillers.

    The arrays that nets index have m rows: the n objects, the unplaced IO pins, and one anchor
    that stays at (0, 0) and carries all the fixed pins.

    Attributes:
        reference_solution: (m, 2), the look-ahead centers at which gradients are evaluated.
        major_solution: (n, 2), the centers of the current iterate.
        previous_reference: (n, 2), `reference_solution` of the previous iteration.
        size: (n, 2), the size in the density map, after smoothing.
        density_scale: (n,), `charge` divided by the area of `size`.
        charge: (n,), the area that each object adds to the density map.
        pin_weight_sum: (m,), the sum of the net weights over each object's pins.
        wirelength_gradient: (m, 2).
        density_gradient: (n, 2).
        preconditioned_gradient: (n, 2), of wirelength plus weighted density.
    """

    reference_solution: Array
    major_solution: Array
    previous_reference: Array
    size: Array
    density_scale: Array
    charge: Array
    pin_weight_sum: Array
    wirelength_gradient: Array
    density_gradient: Array
    preconditioned_gradient: Array


@sum_kernel
def compute_total_overflow(density: Array) -> float:
    """Return the sum of the excess of `density`, (bins,), over 1, in bin areas."""
    total = 0.0
    for i in range(len(density)):
        total += max(density[i] - 1.0, 0.0)
    return total


@sum_kernel
def precondition_gradient(
    state: NesterovState, density_weight: float, wirelength_curvature: float, charge_scale: float
) -> float:
    """Combine the two gradients, and divide by an estimate of the Hessian's diagonal.

    Args:
        state: its `preconditioned_gradient` and `previous_reference` are updated.
        density_weight: the weight of the density gradient.
        wirelength_curvature: multiplies `pin_weight_sum` in the diagonal.
        charge_scale: multiplies the weighted charge in the diagonal.

    Returns:
        The distance moved since the last call divided by the change of the preconditioned gradient,
        which estimates the inverse of its Lipschitz constant.
    """
    squared_distance = squared_change = 0.0
    for i in range(len(state.preconditioned_gradient)):
        # `state.charge` would round differently here, and change the clusters in observations.
        charge = state.density_scale[i] * state.size[i, 0] * state.size[i, 1]
        inverse_diagonal = 1 / (
            wirelength_curvature * state.pin_weight_sum[i]
            + density_weight * charge_scale * charge
            + _PRECONDITIONER_EPSILON
        )
        for axis in range(2):
            gradient = (
                state.wirelength_gradient[i, axis]
                + density_weight * state.density_gradient[i, axis]
            ) * inverse_diagonal
            squared_distance += (
                state.reference_solution[i, axis] - state.previous_reference[i, axis]
            ) ** 2
            squared_change += (gradient - state.preconditioned_gradient[i, axis]) ** 2
            reference = state.reference_solution[i, axis]
            state.preconditioned_gradient[i, axis] = gradient
            state.previous_reference[i, axis] = reference
    return math.sqrt(squared_distance / (squared_change + _GRADIENT_CHANGE_EPSILON))


@kernel
def apply_nesterov_step(
    state: NesterovState, step_size: float, momentum: float, canvas: Array
) -> None:
    """Step `state` by `step_size` against the gradient, and extrapolate by `momentum`.

    Both solutions are clamped to `canvas`: x0, y0, x1, y1.
    """
    for i in range(len(state.preconditioned_gradient)):
        for axis in range(2):
            low = canvas[axis] + state.size[i, axis] / 2
            high = canvas[2 + axis] - state.size[i, axis] / 2
            major = (
                state.reference_solution[i, axis]
                - step_size * state.preconditioned_gradient[i, axis]
            )
            major = min(max(major, low), high)
            reference = major + momentum * (major - state.major_solution[i, axis])
            state.reference_solution[i, axis] = min(max(reference, low), high)
            state.major_solution[i, axis] = major


@kernel
def flip_macros(
    nets: Nets,
    centre: Array,
    pin_net: Array,
    macro_pins: Array,
    pin_start: Array,
    pin_end: Array,
    flip_bits: Array,
    orientation: Array,
) -> None:
    """Mirror each macro along each axis on which that shortens its nets.

    Args:
        nets: the pin offsets of the mirrored macros are negated in place.
        centre: (nodes, 2), indexed as in `nets`.
        pin_net: (pins,), the net of each pin.
        macro_pins: the macros' pin indices, grouped by macro and then by net.
        pin_start: (macros,), the start of each macro's range in `macro_pins`.
        pin_end: (macros,), the end of that range.
        flip_bits: (macros,), the orientation bits that each macro may toggle.
        orientation: (macros,), updated in place.
    """
    for macro in range(len(orientation)):
        pins = macro_pins[pin_start[macro] : pin_end[macro]]
        for axis in range(2):
            if not flip_bits[macro] >> axis & 1:
                continue
            # The first pass subtracts the current length and mirrors the pins. The second adds the
            # new length, and mirrors them back unless it is shorter.
            length_delta = 0.0
            for sign in range(-1, 2, 2):
                for k in range(len(pins)):
                    if not k or pin_net[pins[k]] != pin_net[pins[k - 1]]:
                        length_delta += sign * compute_weighted_net_hpwl(
                            nets, centre, pin_net[pins[k]]
                        )
                if sign < 0 or length_delta >= 0:
                    for pin in pins:
                        nets.offset[pin, axis] *= -1
            if length_delta < 0:
                orientation[macro] ^= 1 << axis
