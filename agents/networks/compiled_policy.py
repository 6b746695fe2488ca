"""`PlacementNetwork.preferences` on NumPy arrays, for collecting rollouts without gradients."""

import numpy as np
import torch
from torch import Tensor

from chipplace_env.core.geometry import Array

from .design_encoding import DesignEncoding
from .design_graph import POSITION_FEATURES
from .placement_network import PlacementNetwork
from .refinement_head import DisplacementPenalty
from .state_encoder_kernel import StateEncoderArrays, compute_corrected_parameters


def _copy_to_array(tensor: Tensor) -> Array:
    """Return a C-contiguous NumPy copy of `tensor`."""
    return np.array(tensor.detach().cpu().numpy(), order="C")


class CompiledPolicy:
    """The StepPolicy of a PlacementNetwork, which evaluates the state encoder with a numba kernel.

    Args:
        network: The network whose current weights are copied.
        encoding: The result of `network.study` for the design.
        step_count: The number of steps in an episode.
        episode_count: The batch size.

    Attributes:
        previous_positions: (steps, episodes, 2) float32, the center of each step's macro before
            that step. It is recorded only during refinement.
        source_states: (steps, neighbors, 1 + second hop, 3, episodes) float32, the input of
            `PlacementStateEncoder.forward`. It exists only if the network has a state encoder.
    """

    def __init__(
        self,
        network: PlacementNetwork,
        encoding: DesignEncoding,
        step_count: int,
        episode_count: int,
    ) -> None:
        self.network = network
        self.encoding = encoding
        self.base_parameters = _copy_to_array(encoding.base_parameters)
        self.previous_positions = np.empty((step_count, episode_count, 2), np.float32)
        self.displacement_penalty: DisplacementPenalty | None = None
        if encoding.displacement_penalty:
            penalty_arrays = map(_copy_to_array, encoding.displacement_penalty)
            self.displacement_penalty = DisplacementPenalty(*penalty_arrays)
        self.encoder_arrays: StateEncoderArrays | None = None
        if network.board and encoding.message_index:
            layer_weights = (
                network.board.message_projection.weight,
                *network.board.output_projection.parameters(),
            )
            tensors = *encoding.message_index, encoding.correction_basis, *layer_weights
            self.encoder_arrays = StateEncoderArrays(
                self.base_parameters, *map(_copy_to_array, tensors)
            )
            source_shape = self.encoder_arrays.source_indices.shape[1:]
            self.source_states = np.empty((step_count, *source_shape, 3, episode_count), np.float32)

    def __call__(
        self, step: int, macro: int, env_slice: slice, observation: dict[str, Array]
    ) -> Array:
        """Return the (episodes, parameters) float32 logit parameters of `macro` at `step`.

        `observation` holds the episodes in `env_slice` of the batch. Only `nodes` is read.
        """
        episode_count = env_slice.stop - env_slice.start
        parameters = np.empty((episode_count, self.base_parameters.shape[1]), np.float32)
        if self.encoder_arrays:
            _, head_count, message_count = self.encoder_arrays.attention.shape
            scratch = np.empty((head_count + message_count, 2))
            compute_corrected_parameters(
                self.encoder_arrays,
                macro,
                env_slice.start,
                observation["nodes"],
                self.source_states[step],
                scratch,
                parameters,
            )
        else:
            parameters[:] = self.base_parameters[macro]
        if self.displacement_penalty:
            positions = self.previous_positions[step, env_slice]
            positions[:] = observation["nodes"][:, macro, POSITION_FEATURES]
            parameters += self.displacement_penalty.compute_logit_offsets(macro, positions)
        return parameters

    def compute_surrogate(self, macro_sequence: Tensor, log_prob_gradient: Tensor) -> Tensor:
        """Implement `StepPolicy.compute_surrogate` for `macro_sequence` and `log_prob_gradient`."""
        encoding = self.encoding
        state_encoder = self.network.board
        device = log_prob_gradient.device
        surrogate = (log_prob_gradient @ encoding.base_parameters[macro_sequence, :, None])[..., 0]
        if state_encoder and encoding.message_index:
            source_states = torch.from_numpy(self.source_states).to(device)
            corrections = state_encoder(encoding.message_index, macro_sequence, source_states)[0]
            correction_gradient = log_prob_gradient @ encoding.correction_basis.T
            surrogate = surrogate + (corrections * correction_gradient).sum(dim=2)
        if encoding.displacement_penalty:
            positions = torch.from_numpy(self.previous_positions).to(device)
            offsets = encoding.displacement_penalty.compute_logit_offsets(
                macro_sequence[:, None], positions
            )
            surrogate = surrogate + (log_prob_gradient * offsets).sum(dim=2)
        return surrogate
