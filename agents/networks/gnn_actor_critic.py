"""GNNActorCritic, the default policy: a graph neural network with a spatial head, in plain torch.

No parameter depends on the grid or on the netlist, and none is set by hand: the head starts at
zero, so the untrained policy is uniform over the legal actions.

Positions and sizes are fractions of the canvas. A *line* is a column or a row of the grid. The
*logit parameters* are a logit for each line, and then the two weights in

    logit(row, column) = column_logits[column] + row_logits[row]
                         - wirelength_weight * added_wirelength + abutment_weight * abutment_count
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from chipplace_env.envs.engine.features import NODE_FEATURES, STATIC_FEATURE_COUNT
from chipplace_env.envs.engine.netlist_observation import PinObservation
from chipplace_env.problem.graph import EDGES_PER_MACRO

from ..rollouts.action_distribution import (
    MAX_ABUTMENT_WEIGHT,
    ActionGridShape,
    get_observation_grid_shape,
    get_wire_vectors,
)
from .dense_distribution import compute_masked_logits
from .design_graph import (
    GRAPH_KEYS,
    OPTIONAL_GRAPH_KEYS,
    POSITION_FEATURES,
    extract_graph,
    find_lifted_macros,
)
from .graph_encoder import GraphEncoder, find_neighbors
from .layout_cache import compute_cached_layout
from .layout_network import MAX_MACRO_COUNT, LayoutNetwork
from .policy import ObservationBatch, Policy

_SIZE_FEATURES = slice(NODE_FEATURES.index("width"), NODE_FEATURES.index("height") + 1)
_INITIAL_POSITION_FEATURES = slice(
    NODE_FEATURES.index("sketch_x"), NODE_FEATURES.index("sketch_y") + 1
)
_EPSILON = 1e-12  # Prevents division by zero where there are no edges.
_INITIAL_SMOOTHING_RADIUS = 0.5  # In macro sides.
_MAX_EXPONENT = 9.0
_MIN_GATE_INPUT = 0.01  # Keeps the gate differentiable where the shared weights are 0.
_FOLLOWING_WEIGHTS = (4.5, 0.0, 0.0, -2.5)  # A large distance weight, and little smoothing.

# Adam changes every parameter by about the learning rate, so these factors set how fast each
# quantity is learned. Far more samples estimate a shared weight's gradient than one macro's.
_SHARED_GAIN = 5.0
_MACRO_GAIN = 0.1
_SHIFT_GAIN = 2.0  # In macro sides.
_DISTANCE_GAIN = 0.3
_WIRELENGTH_GAIN = 5.0  # The wire map is divided by its upper bound, so its values are small.
_GATE_GAIN = 0.3
_CRITIC_GAIN = 0.3


class DesignInputs(NamedTuple):
    """A batch of designs, as the network reads it. Nothing here is trained by the policy gradient.

    Attributes:
        features: (designs, macros, features), the inputs of the GNN.
        edge_index: (designs, 2, edges), as in the observation.
        edge_weight: (designs, edges), as in the observation.
        position: (designs, macros, 2), the centers in the initial placement.
        macro_side: (designs, 1, 1), the mean of sqrt(macro area), which is the unit of distance.
        pooling_weight: (designs, macros), which grows with a macro's degree, and sums to 1.
        neighbors: (designs, macros, neighbors) int64, each macro's own index and its neighbors'.
        neighbor_weight: (designs, macros, neighbors), as fractions of the macro's total.
        neighbor_position: (designs, macros, neighbors, 2), their values of `position`.
        line_position: (parameters,), the coordinate of each logit parameter's line.
        axis_mask: (2, parameters), 1 for the lines along x, and for those along y.
        basis: (2 + 2 * harmonics, lines). For each axis, 1 for a mirrored line, and then cosines.
    """

    features: Any
    edge_index: Any
    edge_weight: Any
    position: Any
    macro_side: Any
    pooling_weight: Any
    neighbors: Any
    neighbor_weight: Any
    neighbor_position: Any
    line_position: Any
    axis_mask: Any
    basis: Any


class MacroOutputs(NamedTuple):
    """The heads' outputs. Each has the leading axes (designs, macros).

    Attributes:
        target: (..., 2), the macro's preferred lower-left corner, before any messages.
        message_gate: (..., 1), the fraction of its neighbors' displacement that it follows.
        distance_weight: (..., 1), in logits per unit of distance from the target.
        smoothing_radius: (..., 1), within which the distance from the target is smoothed.
        base_parameters: (..., parameters), the logit parameters without the distance term.
        value_coefficients: (..., 4), of the macro's terms in the value.
    """

    target: Any
    message_gate: Any
    distance_weight: Any
    smoothing_radius: Any
    base_parameters: Any
    value_coefficients: Any


class GNNActorCritic(Policy):
    """An actor-critic that places or refines one macro at a time, and selects its flip.

    1. Message passing over the netlist embeds every macro, as in GNNExtractor.
    2. The spatial head maps each embedding to a target position, and to the weights of the logits'
       terms: the distance from that target, the wire map, abutment, mirroring and a cosine series.
       The first three are a weight that all macros share, with a correction for each.
    3. Message passing over the placement state moves the current macro's target, by a learned
       fraction of how far its placed neighbors are from their initial positions.

    Stages 1 and 2 are `encode_macros`, and depend only on the design. The learners call it once for
    a whole batch of episodes, unless a subclass overrides `forward`.

    Args:
        width: The size of a macro's embedding.
        layers: The number of message-passing layers over the netlist.
        harmonics: The number of cosines on each axis that the head may add to the logits.
        rounds: The rounds of a recurrent GNN that first improves the initial placement, if the pins
            are observed. Only `pretrain` trains that stage, so by default there is none.
    """

    observes: Sequence[str] = ("current", "wire_x", "wire_y", "fine_sketch", *GRAPH_KEYS)
    learning_rate_factor = 5.0

    def __init__(
        self, width: int = 64, layers: int = 2, harmonics: int = 6, rounds: int = 0
    ) -> None:
        super().__init__()
        self.harmonics = harmonics
        self.layout_network = LayoutNetwork(width, rounds) if rounds else None
        if rounds:
            self.observes = ("current", "wire_x", "wire_y", *GRAPH_KEYS, *OPTIONAL_GRAPH_KEYS)
        feature_count = STATIC_FEATURE_COUNT + 1 + bool(rounds)
        self.encoder = GraphEncoder(feature_count, width, layers)
        # Of distance, wirelength and abutment, and the logarithm of the smoothing radius's factor.
        self.shared_weights = nn.Parameter(torch.zeros(4))
        self.actor = nn.Linear(width, 8 + 2 * harmonics)
        self.critic = nn.Linear(width, 4)
        for parameter in (*self.actor.parameters(), *self.critic.parameters()):
            nn.init.zeros_(parameter)

    @torch.no_grad()
    def initialize_actor_to_follow_layout(self) -> None:
        """Make the untrained head select the legal cell nearest to each macro's `position`.

        Only `pretrain` calls this, once it has trained the rounds that compute those positions.
        """
        self.shared_weights.copy_(torch.tensor(_FOLLOWING_WEIGHTS) / _SHARED_GAIN)

    def forward(self, observation: ObservationBatch) -> tuple[Tensor, Tensor]:
        """Map a batched `observation` to masked logits (batch, actions) and values (batch,)."""
        nodes = observation["nodes"]
        refining = find_lifted_macros(observation).any(dim=1)
        inputs = self.prepare_inputs(observation, get_observation_grid_shape(observation), refining)
        outputs = self.encode_macros(inputs)

        rows = torch.arange(len(nodes), device=nodes.device)
        macro = rows, observation["current"].long().flatten()
        centers = nodes[..., POSITION_FEATURES]
        neighbor_centers = centers[rows[:, None], inputs.neighbors[macro]]
        logit_parameters = compute_logit_parameters(inputs, outputs, macro, neighbor_centers)
        logits = compute_masked_logits(
            logit_parameters, observation["action_mask"], *get_wire_vectors(observation)
        )
        return logits, compute_values(inputs, outputs, centers)

    def prepare_inputs(
        self, observation: ObservationBatch, shape: ActionGridShape, refining: Tensor
    ) -> DesignInputs:
        """Compute the part of the network's input that is constant in an episode.

        Args:
            observation: The batched graph keys, and any of the optional ones.
            shape: The dimensions of the action grid.
            refining: (designs,) bool, whether the episode refines a complete placement.
        """
        nodes, node_mask, edge_index, edge_weight = (observation[key] for key in GRAPH_KEYS)
        position = observation.get("fine_sketch", nodes[..., _INITIAL_POSITION_FEATURES])
        sides = nodes[..., _SIZE_FEATURES].prod(dim=2).sqrt()
        mode = refining[:, None, None].expand(*sides.shape, 1)
        features = [nodes[..., :STATIC_FEATURE_COUNT], mode]
        if self.layout_network:
            position, has_layout = _compute_layouts(
                self.layout_network, observation, shape, position
            )
            features.append(has_layout)
        neighbors, weight = find_neighbors(edge_index, edge_weight, nodes.shape[1], EDGES_PER_MACRO)
        degree = weight.sum(dim=2)
        macro_count = node_mask.sum(dim=1, keepdim=True)
        mean_degree = degree.sum(dim=1, keepdim=True) / macro_count
        pooling_weight = degree + node_mask * (mean_degree + _EPSILON)
        return DesignInputs(
            torch.cat(features, dim=2),
            edge_index,
            edge_weight,
            position,
            (sides.sum(dim=1, keepdim=True) / macro_count)[:, None],
            pooling_weight / pooling_weight.sum(dim=1, keepdim=True),
            neighbors,
            weight / (degree[..., None] + _EPSILON),
            position[:, :, None].take_along_dim(neighbors[..., None], dim=1),
            *_build_line_basis(shape, self.harmonics, nodes.device),
        )

    def encode_macros(self, inputs: DesignInputs) -> MacroOutputs:
        """Run the GNN and both heads on every macro of `inputs`."""
        embedding = self.encoder(inputs.features, inputs.edge_index, inputs.edge_weight)
        shared_weights = (_SHARED_GAIN * self.shared_weights).clamp(-_MAX_EXPONENT, _MAX_EXPONENT)
        # Like exp, sinh spans many orders of magnitude, but it starts at 0 and has either sign.
        length_weights = shared_weights[:2].sinh()
        # While those weights are small, the gate keeps the noisier outputs for each macro smaller.
        gate = (_GATE_GAIN * (length_weights.square().sum() + _MIN_GATE_INPUT**2).sqrt()).tanh()
        actor_outputs = gate * nn.functional.linear(
            embedding, _MACRO_GAIN * self.actor.weight, self.actor.bias
        )
        shift, message_gate, log_factors, abutment_weight, amplitudes = actor_outputs.split(
            [2, 1, 2, 1, len(inputs.basis)], dim=2
        )
        factors = log_factors.clamp(max=_MAX_EXPONENT).exp() / inputs.macro_side
        distance_weight, wirelength_weight = (length_weights * factors).split(1, dim=2)
        base_parameters = [
            amplitudes @ inputs.basis,
            _WIRELENGTH_GAIN * wirelength_weight,
            (shared_weights[2] + abutment_weight).clamp(-MAX_ABUTMENT_WEIGHT, MAX_ABUTMENT_WEIGHT),
        ]
        smoothing_radius = _INITIAL_SMOOTHING_RADIUS * shared_weights[3].exp() * inputs.macro_side
        corner = inputs.position - inputs.features[..., _SIZE_FEATURES] / 2
        # The embedding is detached, so that the value loss cannot disturb the policy.
        value_coefficients = _CRITIC_GAIN * self.critic(embedding.detach())
        return MacroOutputs(
            target=corner + _SHIFT_GAIN * inputs.macro_side * shift,
            message_gate=message_gate,
            distance_weight=_DISTANCE_GAIN * distance_weight,
            smoothing_radius=smoothing_radius.expand_as(message_gate),
            base_parameters=torch.cat(base_parameters, dim=2),
            value_coefficients=inputs.pooling_weight[..., None] * value_coefficients,
        )


# These two functions run at every step. They use only operators, so they also accept NumPy arrays,
# whose overhead per operation is much lower.


def compute_logit_parameters(
    inputs: DesignInputs, outputs: MacroOutputs, macro: Any, neighbor_centers: Any
) -> Any:
    """Return the (..., parameters) logit parameters of the current macros.

    Args:
        inputs: From `prepare_inputs`.
        outputs: From `encode_macros`.
        macro: The indices of the design and of the current macro, as a pair.
        neighbor_centers: (..., neighbors, 2), where its `neighbors` are, or 0 if never placed.
    """
    displacement = (neighbor_centers > 0) * (neighbor_centers - inputs.neighbor_position[macro])
    message = (inputs.neighbor_weight[macro][..., None] * displacement).sum(-2)
    own_displacement = displacement[..., 0, :]  # In refinement, a macro starts from where it was.
    target = outputs.target[macro] + own_displacement + outputs.message_gate[macro] * message

    offset = inputs.line_position - target @ inputs.axis_mask
    distance = (offset**2 + outputs.smoothing_radius[macro] ** 2) ** 0.5
    line_weight = outputs.distance_weight[macro] * inputs.axis_mask.sum(0)
    return outputs.base_parameters[macro] - line_weight * distance


def compute_values(inputs: DesignInputs, outputs: MacroOutputs, centers: Any) -> Any:
    """Return the (batch,) values, from the (batch, macros, 2) `centers` of all macros.

    A value is a sum over the macros, so that successive values differ by about one step's reward.
    An unplaced macro adds a constant, and a placed one a multiple of its distance from its initial
    position. `inputs` and `outputs` are as in `compute_logit_parameters`.
    """
    is_placed = centers[..., 0] > 0
    offset = abs(centers - inputs.position)
    distance = is_placed * (offset[..., 0] + offset[..., 1])
    unplaced_fraction = (~is_placed * inputs.pooling_weight).sum(1)[:, None]
    intercept, unplaced_value, slope, early_slope = (
        outputs.value_coefficients[..., index] for index in range(4)
    )
    placed_value = (slope + early_slope * unplaced_fraction) * distance
    return (intercept + ~is_placed * unplaced_value + placed_value).sum(1)


def _compute_layouts(
    network: LayoutNetwork, observation: ObservationBatch, shape: ActionGridShape, position: Tensor
) -> tuple[Tensor, Tensor]:
    """Return the centers that `network` gives each design in `observation`, on the grid `shape`.

    Without the pins, or with too many macros, a design keeps its initial `position`. The second
    result is a (designs, macros, 1) feature, which is 0 for such a design, and otherwise 1.
    """
    position = position.clone()
    has_layout = torch.zeros_like(position[..., :1])
    if observation.keys() >= set(PinObservation._fields):
        for row, is_macro in enumerate(observation["node_mask"].bool()):
            graph = extract_graph({key: values[row] for key, values in observation.items()})
            if len(graph.nodes) <= MAX_MACRO_COUNT:
                grid_size = shape.cols, shape.rows
                position[row, is_macro] = compute_cached_layout(network, graph, grid_size)
                has_layout[row] = 1
    return position, has_layout


def _build_line_basis(
    shape: ActionGridShape, harmonic_count: int, device: torch.device
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the `line_position`, the `axis_mask` and the head's basis for a grid of `shape`.

    The lines are the columns and then the rows. If actions select the flip, an axis has each line
    twice: unmirrored and mirrored. The basis, on `device`, has a column for each line. For each
    axis it has a row that marks the mirrored lines, and `harmonic_count` rows of cosines.
    """
    frequencies = math.pi * torch.arange(1, harmonic_count + 1, device=device)[:, None]
    positions, functions = [], []
    for line_count in (shape.cols, shape.rows):
        indices = torch.arange(shape.mirror_count * line_count, device=device)[None]
        positions.append(indices % line_count / line_count)
        cosines = torch.cos(frequencies * (positions[-1] + 0.5 / line_count))
        functions.append(torch.cat([indices >= line_count, cosines]))
    line_position = nn.functional.pad(torch.cat(positions, dim=1)[0], (0, 2))
    axis_mask = nn.functional.pad(torch.block_diag(*map(torch.ones_like, positions)), (0, 2))
    return line_position, axis_mask, torch.block_diag(*functions)
