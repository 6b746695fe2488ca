"""`PlacementStateEncoder.forward` as a numba kernel, for collecting rollouts without gradients."""

from typing import NamedTuple

import numpy as np

from chipplace_env.core.geometry import Array
from chipplace_env.envs.engine.features import STATIC_FEATURE_COUNT
from chipplace_env.jit.decorators import inline_kernel, kernel


class StateEncoderArrays(NamedTuple):
    """NumPy copies of a DesignEncoding and of the weights of a PlacementStateEncoder."""

    base_parameters: Array  # From the DesignEncoding.
    # The fields of its MessageIndex, in order.
    source_indices: Array
    prior_position: Array
    scale: Array
    weight_fraction: Array
    gates: Array
    relative_position: Array
    attention: Array
    context: Array

    correction_basis: Array  # From the DesignEncoding.
    message_weight: Array  # (hidden size, heads - 1), of `message_projection`.
    output_weight: Array  # (2, hidden size), of `output_projection`.
    output_bias: Array  # (2,)


@inline_kernel
def _softsign(value: float) -> float:
    """Return `value` / (1 + |`value`|)."""
    return value / (1 + abs(value))


@kernel
def compute_corrected_parameters(
    arrays: StateEncoderArrays,
    macro: int,
    first_episode: int,
    nodes: Array,
    source_states: Array,
    scratch: Array,
    out: Array,
) -> None:
    """Compute the logit parameters of one step, with the state encoder's corrections.

    Args:
        arrays: The design's encoding and the layer weights.
        macro: The index of the current macro.
        first_episode: The index in the whole batch of the first row of `nodes`.
        nodes: (episodes, macros, features) float32, the observed node features.
        source_states: Output, (neighbors, 1 + second hop, 3, whole batch) float32: `placed`, x and
            y of each message source. Only the entries of these episodes are written.
        scratch: (2 * neighbors + heads, 2) float64.
        out: Output, (episodes, parameters) float32.
    """
    neighbor_count = arrays.source_indices.shape[1]
    head_count = arrays.attention.shape[1]
    messages = scratch[: 2 * neighbor_count]
    head_outputs = scratch[2 * neighbor_count : 2 * neighbor_count + head_count]
    source_indices = arrays.source_indices[macro]
    prior_position = arrays.prior_position[macro]
    for i in range(len(nodes)):
        # Compute the direction message and the displacement message of each neighbor.
        for neighbor in range(neighbor_count):
            for k in range(source_indices.shape[1]):
                for feature in range(3):
                    value = nodes[i, source_indices[neighbor, k], STATIC_FEATURE_COUNT + feature]
                    source_states[neighbor, k, feature, first_episode + i] = value
            for axis in range(2):
                predicted_displacement = actual_displacement = 0.0
                for k in range(source_indices.shape[1]):
                    state = nodes[i, source_indices[neighbor, k], STATIC_FEATURE_COUNT:]
                    position = state[1 + axis] * arrays.scale[macro]
                    displacement = state[0] * (position - prior_position[neighbor, k, axis])
                    if k:
                        gate = arrays.gates[macro, neighbor, k - 1]
                        predicted_displacement += gate * displacement
                    else:
                        actual_displacement = displacement
                predicted_displacement *= 1 - source_states[neighbor, 0, 0, first_episode + i]
                relative_position = arrays.relative_position[macro, neighbor, axis]
                predicted_direction = _softsign(relative_position + predicted_displacement)
                messages[neighbor, axis] = predicted_direction - _softsign(relative_position)
                messages[neighbor_count + neighbor, axis] = _softsign(
                    predicted_displacement + actual_displacement
                )

        # Aggregate the messages for each attention head.
        for head in range(head_count):
            sum_x = sum_y = 0.0
            for k in range(len(messages)):
                sum_x += arrays.attention[macro, head, k] * messages[k, 0]
                sum_y += arrays.attention[macro, head, k] * messages[k, 1]
            head_outputs[head, 0] = sum_x
            head_outputs[head, 1] = sum_y

        # Apply the hidden layer and the output layer.
        wirelength_output = np.float64(arrays.output_bias[0])
        abutment_output = np.float64(arrays.output_bias[1])
        for unit in range(len(arrays.message_weight)):
            preactivation = np.float64(arrays.context[macro, unit])
            for head in range(1, head_count):
                head_norm = abs(head_outputs[head, 0]) + abs(head_outputs[head, 1])
                preactivation += arrays.message_weight[unit, head - 1] * head_norm
            wirelength_output += arrays.output_weight[0, unit] * _softsign(preactivation)
            abutment_output += arrays.output_weight[1, unit] * _softsign(preactivation)

        # Add the four corrections to the base parameters, in float32.
        slope_x = np.float32(head_outputs[0, 0])
        slope_y = np.float32(head_outputs[0, 1])
        wirelength_correction = np.float32(wirelength_output)
        abutment_correction = np.float32(abutment_output)
        parameters = out[i]
        base_parameters = arrays.base_parameters[macro]
        basis = arrays.correction_basis
        for k in range(len(parameters)):
            parameters[k] = (
                base_parameters[k]
                + slope_x * basis[0, k]
                + slope_y * basis[1, k]
                + wirelength_correction * basis[2, k]
                + abutment_correction * basis[3, k]
            )
