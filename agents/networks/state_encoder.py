"""The per-step encoder of the placement state, and the critics.

A macro's *displacement* is its position minus its position in the prior. An unplaced macro's
displacement is predicted from those of its placed neighbors. The current macro then receives
messages about each neighbor's actual or predicted displacement. Only its two-hop neighborhood, of
a fixed size, is evaluated, so the time per step does not depend on the design.

Positions are in units of `DesignGraph.macro_side`, except where stated otherwise.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import softsign

from .design_graph import DesignGraph
from .graph_encoder import find_neighbors
from .migrating_module import MigratingModule

# The encoder's outputs: the slopes of the logits along x and y, and the changes of the wirelength
# weight and of the abutment weight.
CORRECTION_COUNT = 4

_NEIGHBOR_COUNT = 8  # The neighbors of the current macro that send it messages.
_SECOND_HOP_COUNT = 3  # The neighbors of each of those that predict its displacement.
_HEAD_COUNT = 4  # Attention heads. Head 0 gives the slopes, and the others feed the hidden state.
_HIDDEN_SIZE = 16
# The outputs of `attention_projection` before the context: two gate logits, and for each head and
# each of the two message types a target term and a source term.
_ATTENTION_OUTPUT_COUNT = 2 + 4 * _HEAD_COUNT
_ATTENTION_BIAS_STD = 0.3
# Head 0's initial weight for the change of direction to a neighbor. With it, an untrained network
# shifts a macro toward the predicted positions of its neighbors.
_INITIAL_DIRECTION_WEIGHT = 3.0
_WEIGHT_EPSILON = 1e-12  # Prevents division by zero for a macro without neighbors.

_CRITIC_HIDDEN_SIZE = 32
_EDGE_LENGTH_OFFSET = 0.25  # In macro sides. It is added to each edge of the reference wirelength.
_WIRELENGTH_EPSILON = 1e-9  # Prevents division by zero for a design without edges.


class MessageIndex(NamedTuple):
    """The inputs of the state encoder that are constant in an episode, with one row per macro.

    Attributes:
        source_indices: (macros, neighbors, 1 + second hop) int64: each neighbor, followed by that
            neighbor's strongest neighbors.
        prior_position: (macros, neighbors, 1 + second hop, 2), the prior's positions of those.
        scale: (macros,), the factor from fractions of the canvas to macro sides.
        weight_fraction: (macros, neighbors), each edge's fraction of the macro's weighted degree.
        gates: (macros, neighbors, second hop), the weights that predict a neighbor's displacement.
        relative_position: (macros, neighbors, 2), from the macro to each neighbor in the prior.
        attention: (macros, heads, 2 * neighbors), the weight of each message.
        context: (macros, hidden size), the bias of the hidden state.
    """

    source_indices: Tensor
    prior_position: Tensor
    scale: Tensor
    weight_fraction: Tensor
    gates: Tensor
    relative_position: Tensor
    attention: Tensor
    context: Tensor


class PlacementStateEncoder(MigratingModule):
    """Computes corrections to the current macro's logit parameters from the placement state.

    `state_encoder_kernel` implements `forward` in numba, and the two must stay equivalent.

    Args:
        width: The size of a macro's embedding.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention_projection = nn.Linear(width, _ATTENTION_OUTPUT_COUNT + _HIDDEN_SIZE)
        self.message_projection = nn.Linear(_HEAD_COUNT - 1, _HIDDEN_SIZE, bias=False)
        self.output_projection = nn.Linear(_HIDDEN_SIZE, 2)
        for tensor in (
            self.attention_projection.weight[:_ATTENTION_OUTPUT_COUNT],
            *self.output_projection.parameters(),
        ):
            nn.init.zeros_(tensor)
        with torch.no_grad():
            bias = self.attention_projection.bias
            bias[:_ATTENTION_OUTPUT_COUNT].normal_(std=_ATTENTION_BIAS_STD)
            bias[:4] = torch.tensor([0, 0, _INITIAL_DIRECTION_WEIGHT, 0])  # The gates and head 0.
            bias[2 + 2 * _HEAD_COUNT :].zero_()  # The source terms and the context.

    def build_message_index(
        self, graph: DesignGraph, embedding: Tensor, prior_position: Tensor
    ) -> MessageIndex:
        """Compute the inputs of `forward` that are constant in an episode.

        `embedding` is (macros, width) and `prior_position` is (macros, 2), for `graph`.
        """
        neighbors, weight_fraction = find_strongest_neighbors(graph)
        macro_count = len(neighbors)
        second_hop = neighbors[neighbors, :_SECOND_HOP_COUNT]
        source_indices = torch.cat([neighbors[..., None], second_hop], dim=2)
        target_gate, source_gate, target_term, source_term, context = self.attention_projection(
            embedding
        ).split([1, 1, 2 * _HEAD_COUNT, 2 * _HEAD_COUNT, _HIDDEN_SIZE], dim=1)
        gate_logits = target_gate + source_gate[neighbors[:, :_SECOND_HOP_COUNT], 0]
        gates = 2 * gate_logits.sigmoid() * weight_fraction[:, :_SECOND_HOP_COUNT]
        attention = (target_term[:, None] + source_term[neighbors]) * weight_fraction[..., None]
        attention = attention.mT.reshape(macro_count, _HEAD_COUNT, 2 * _NEIGHBOR_COUNT)
        relative_position = prior_position[neighbors] - prior_position[:, None]
        return MessageIndex(
            source_indices=source_indices,
            prior_position=prior_position[source_indices],
            scale=(1 / graph.macro_side).expand(macro_count),
            weight_fraction=weight_fraction,
            gates=gates[neighbors],
            relative_position=relative_position,
            attention=attention,
            context=context,
        )

    def forward(
        self, index: MessageIndex, current: Tensor, source_states: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Compute the corrections and the hidden state for a batch of steps.

        Args:
            index: The result of `build_message_index`.
            current: (steps,) int64, the macro that each step places.
            source_states: (steps, neighbors, 1 + second hop, 3, episodes): `placed`, x and y of the
                macros in `index.source_indices[current]`. Positions are fractions of the canvas.

        Returns:
            The corrections (steps, episodes, CORRECTION_COUNT) and the hidden state
            (steps, episodes, hidden size).
        """
        placed = source_states[..., :1, :]
        position = source_states[..., 1:, :] * index.scale[current, None, None, None, None]
        displacement = placed * (position - index.prior_position[current][..., None])
        gates = index.gates[current][..., None, None]
        predicted_displacement = (gates * displacement[:, :, 1:]).sum(dim=2)
        predicted_displacement = predicted_displacement * (1 - placed[:, :, 0])

        relative_position = index.relative_position[current][..., None]
        predicted_direction = softsign(relative_position + predicted_displacement)
        direction_messages = predicted_direction - softsign(relative_position)
        displacement_messages = softsign(predicted_displacement + displacement[:, :, 0])
        messages = torch.cat([direction_messages, displacement_messages], dim=1)

        # The shape is (steps, heads, axis, episodes).
        head_outputs = (index.attention[current] @ messages.flatten(2)).unflatten(2, (2, -1))
        projected_norms = self.message_projection(head_outputs[:, 1:].abs().sum(dim=2).mT)
        hidden = softsign(projected_norms + index.context[current][:, None])
        return torch.cat([head_outputs[:, 0].mT, self.output_projection(hidden)], dim=2), hidden


def find_strongest_neighbors(graph: DesignGraph) -> tuple[Tensor, Tensor]:
    """Find the neighbors of each macro of `graph` with the largest edge weights, largest first.

    Returns:
        Their (macros, neighbors) indices, and their fractions of the macro's weighted degree.
        Unused entries hold the macro's own index and a fraction of 0.
    """
    tables = find_neighbors(
        graph.edge_index[None], graph.edge_weight[None], len(graph.nodes), _NEIGHBOR_COUNT
    )
    neighbors, neighbor_weight = (table[0, :, 1:] for table in tables)
    weight_sum = neighbor_weight.sum(dim=1, keepdim=True) + _WEIGHT_EPSILON
    fixed_pin_fraction = graph.get_features("anchored")
    return neighbors, neighbor_weight / weight_sum * (1 - fixed_pin_fraction)


class Critic(MigratingModule):
    """Estimates the return-to-go, in units of a typical cost.

    The estimate is an affine function of the wirelengths of the partial placement as the prior
    would complete it, with coefficients from a hidden layer. Initially it is minus the remaining
    wirelength.

    Args:
        width: The size of a macro's embedding.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embedding_projection = nn.Linear(width, _CRITIC_HIDDEN_SIZE)
        self.state_projection = nn.Linear(_HIDDEN_SIZE + 3, _CRITIC_HIDDEN_SIZE, bias=False)
        self.value_head = nn.Linear(_CRITIC_HIDDEN_SIZE, 3)
        nn.init.zeros_(self.value_head.weight)
        self.value_head.bias.data = torch.tensor([1.0, 0.0, 0.0])

    def forward(
        self, embedding: Tensor, hidden: Tensor, wirelengths: Tensor, progress: Tensor
    ) -> Tensor:
        """Return the (batch,) values.

        Args:
            embedding: (batch, width), of the current macros.
            hidden: (batch, hidden size), from the state encoder.
            wirelengths: (batch, 2), from `estimate_wirelengths`.
            progress: (batch,), the fraction of the macros that are placed.
        """
        state_features = self.state_projection(
            torch.cat([hidden, wirelengths, progress[:, None]], dim=1)
        )
        coefficients = self.value_head(
            (self.embedding_projection(embedding) + state_features).tanh()
        )
        return -(coefficients[:, :2] * wirelengths).sum(dim=1) - coefficients[:, 2]


def estimate_wirelengths(
    index: MessageIndex, degree: Tensor, placement_state: Tensor, prior_position: Tensor
) -> Tensor:
    """Estimate the remaining and the completed wirelength, with unplaced macros at the prior.

    Args:
        index: The edges to sum over. An edge is completed when both its macros are placed.
        degree: (macros,), the weighted degrees.
        placement_state: (batch, macros, 3): `placed`, and x and y as fractions of the canvas.
        prior_position: (macros, 2).

    Returns:
        (batch, 2): the remaining and the completed length, as fractions of the prior's total.
    """
    neighbors = index.source_indices[..., 0].flatten()
    edge_weight = (index.weight_fraction * degree[:, None]).flatten()
    state = placement_state.permute(1, 2, 0).contiguous()  # With the batch last, sums vectorize.
    placed = state[:, :1]
    position = prior_position[..., None].lerp(state[:, 1:] * index.scale[0], placed)
    neighbor_state = torch.cat([placed, position], dim=1).index_select(0, neighbors)
    neighbor_state = neighbor_state.unflatten(0, index.weight_fraction.shape)
    edge_length = (neighbor_state[:, :, 1:] - position[:, None]).abs_().sum(dim=2)
    completed_length = edge_weight @ (edge_length * neighbor_state[:, :, 0] * placed).flatten(0, 1)
    prior_edge_length = index.relative_position.abs().sum(dim=2).flatten()
    reference_length = edge_weight @ (prior_edge_length + _EDGE_LENGTH_OFFSET) + _WIRELENGTH_EPSILON
    remaining_length = edge_weight @ edge_length.flatten(0, 1) - completed_length
    return torch.stack([remaining_length, completed_length], dim=1) / reference_length


def make_mlp_critic(width: int) -> nn.Module:
    """Return the critic of a network without a state encoder: an MLP on embeddings of `width`."""
    return nn.Sequential(
        nn.Linear(width, _CRITIC_HIDDEN_SIZE), nn.Tanh(), nn.Linear(_CRITIC_HIDDEN_SIZE, 1)
    )
