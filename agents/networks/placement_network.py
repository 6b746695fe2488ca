"""PlacementNetwork, the `planner` network: a GNN that adjusts a hand-written mean-field prior."""

import math
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from chipplace_env.envs.engine.features import NODE_FEATURES, STATIC_FEATURE_COUNT

from ..rollouts.action_distribution import (
    ABUTMENT_WEIGHT_INDEX,
    MAX_ABUTMENT_WEIGHT,
    WIRELENGTH_WEIGHT_INDEX,
    ActionGridShape,
    get_wire_vectors,
)
from .dense_distribution import compute_masked_logits
from .design_encoding import DesignEncoding
from .design_graph import GRAPH_KEYS, OPTIONAL_GRAPH_KEYS, DesignGraph, infer_refining
from .encoding_cache import DesignEncodingCache
from .graph_encoder import GraphEncoder, freeze_fourier_projection
from .policy import ObservationBatch, Policy, get_device
from .prior.mean_field_placer import (
    PRIOR_FEATURE_COUNT,
    MeanFieldPlacer,
    PlacementPrior,
    build_fallback_prior,
)
from .refinement_head import RefinementHead, build_displacement_penalty
from .state_encoder import (
    CORRECTION_COUNT,
    Critic,
    PlacementStateEncoder,
    estimate_wirelengths,
    make_mlp_critic,
)

_INITIAL_POSITION_INDEX = NODE_FEATURES.index("sketch_x")  # `sketch_y` is the next feature.

# The head's outputs for a macro are, in order:
# - the base outputs: the target's shift in x and y, the log-scales of the target weight and of the
#   wirelength weight, and the offset of the abutment weight;
# - the Fourier coefficients, alternating between x and y;
# - unless the network is GNN-only, the prior outputs: the mirror logits for x and y, the log-scales
#   of the prior's wirelength cost and of its density cost, and a log-scale common to both.
_BASE_OUTPUT_COUNT = 5
_PRIOR_OUTPUT_COUNT = 5

# Each gain multiplies an output, and so controls how fast that output's effect is learned.
_TARGET_SHIFT_GAIN = 2  # In macro sides.
_LOG_SCALE_GAIN = 0.4
_COMMON_LOG_SCALE_GAIN = 0.8
_MIRROR_LOGIT_GAIN = 2.0
_WIRELENGTH_CORRECTION_GAIN = 0.3  # Relative to the initial wirelength weight.

_MAX_LOG_SCALE = 8
# The feature `degree` is d / (d + 1) for a relative degree d. This replaces 1 in the inverse, which
# then stays finite.
_DEGREE_FEATURE_BOUND = 1.001


class _InitialLogitWeights(NamedTuple):
    """The weight of each term of the logits in an untrained network."""

    target: float  # The distance from the target position.
    wire_map: float
    abutment: float
    prior_wirelength: float
    prior_density: float  # During refinement, this weights the displacement penalty instead.


_PLACEMENT_WEIGHTS = _InitialLogitWeights(
    target=1.0, wire_map=15.0, abutment=1.0, prior_wirelength=7.5, prior_density=3.0
)
_REFINEMENT_WEIGHTS = _InitialLogitWeights(
    target=0.0, wire_map=60.0, abutment=0.0, prior_wirelength=0.0, prior_density=0.5
)


class PlacementNetwork(Policy):
    """Computes the current macro's logits over the grid, in three stages.

    1. A mean-field placer computes a prior: a soft placement of the whole design.
    2. A GNN embeds each macro with its prior. A linear head then outputs the macro's target
       position, and the weights of the logit terms: distance from that target, the wire map, the
       prior's wirelength and density costs, and abutment.
    3. At every step, a state encoder corrects the result with messages from the placed macros.

    The stages output *logit parameters*: one logit per grid column and row, a wirelength weight and
    an abutment weight (see `chipplace_agents.rollouts.action_distribution`).

    Refinement skips the mean-field placer and uses a second head. A macro's target is then its
    previous position plus a learned shift.

    Stages 1 and 2 depend only on the design, and `study` computes them once for a whole batch.
    While episodes run, numba kernels replace the rest. A subclass that overrides `embed` or `study`
    keeps those compiled rollouts. One that overrides `forward` or `preferences`, or gives `board`
    another class, is trained like any other module, which is slower.

    Args:
        width: The size of a macro's embedding.
        layers: The number of GNN layers.
        waves: The number of cosine harmonics per axis that each macro may add to its logits.
        wire_map: Whether the logits include the wire map.
        rounds: The number of mean-field iterations.
        board: Whether to include the placement state encoder (stage 3).
        static: Whether the network is GNN-only, with stage 2 alone.
    """

    observes = ("current", "wire_x", "wire_y", *GRAPH_KEYS, *OPTIONAL_GRAPH_KEYS)
    # The methods that the kernels replace. See `supports_compiled_rollouts`.
    compiled_methods: ClassVar[tuple[str, ...]] = ("forward", "preferences")

    def __init__(
        self,
        width: int = 128,
        layers: int = 2,
        waves: int = 6,
        wire_map: bool = True,
        rounds: int = 300,
        board: bool = True,
        static: bool = False,
    ) -> None:
        super().__init__()
        self.config: dict[str, Any] = {
            "width": width,
            "layers": layers,
            "waves": waves,
            "wire_map": wire_map,
            "rounds": rounds,
            "board": board,
            "static": static,
        }
        prior_feature_count = 0 if static else PRIOR_FEATURE_COUNT
        prior_output_count = 0 if static else _PRIOR_OUTPUT_COUNT
        self.encoder = GraphEncoder(STATIC_FEATURE_COUNT + prior_feature_count, width, layers)
        # The head's outputs that are Fourier coefficients.
        self.fourier_coefficient_slice = slice(_BASE_OUTPUT_COUNT, _BASE_OUTPUT_COUNT + 2 * waves)
        self.head = nn.Linear(width, self.fourier_coefficient_slice.stop + prior_output_count)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)
        self.mean_field_placer = None if static else MeanFieldPlacer(rounds)
        self.board = PlacementStateEncoder(width) if board and not static else None
        self.critic: nn.Module = Critic(width) if self.board else make_mlp_critic(width)
        self.refinement_head = None if static else RefinementHead(width, self.head.out_features)

    def forward(self, observation: ObservationBatch) -> tuple[Tensor, Tensor]:
        """Map a batched `observation` to float32 logits (batch, actions) and values (batch,)."""
        encoding_cache = DesignEncodingCache(PlannerEvaluator(self))
        logit_parameters, values = encoding_cache.compute_logit_parameters(
            observation, infer_refining(observation)
        )
        wire_x, wire_y = get_wire_vectors(observation)
        return compute_masked_logits(
            logit_parameters, observation["action_mask"], wire_x, wire_y
        ), values

    def embed(self, graph: DesignGraph) -> Tensor:
        """Return the GNN's (macros, width) float32 embedding of `graph`, which is one design."""
        return self.encoder(graph.nodes[None], graph.edge_index[None], graph.edge_weight[None])[0]

    def study(
        self,
        graph: DesignGraph,
        shape: ActionGridShape,
        plan: PlacementPrior | None = None,
        refining: bool = False,
    ) -> DesignEncoding:
        """Encode a design: compute everything that does not depend on the placement state.

        Args:
            graph: The design.
            shape: The dimensions of the action grid.
            plan: A prior to use instead of running the mean-field placer. Refinement ignores it.
            refining: Whether the episodes refine a placement.
        """
        macro_side = graph.macro_side
        refinement_head = self.refinement_head if refining else None
        initial_weights = _REFINEMENT_WEIGHTS if refinement_head else _PLACEMENT_WEIGHTS

        prior = plan
        prior_centre = graph.get_features("sketch_x", "sketch_y")
        if refinement_head:
            prior = build_fallback_prior(graph, shape).to(graph.nodes.device)
        if self.mean_field_placer:
            prior = prior or self.mean_field_placer(graph, shape)
            prior_centre = prior.centre
            graph = _add_prior_features(graph, prior)

        embedding = self.embed(graph)
        outputs = refinement_head(embedding, graph) if refinement_head else self.head(embedding)
        shift, log_scales, abutment_offset, fourier_coefficients, prior_outputs = (
            outputs.tensor_split(
                [2, 4, self.fourier_coefficient_slice.start, self.fourier_coefficient_slice.stop],
                dim=1,
            )
        )
        scales = (_LOG_SCALE_GAIN * log_scales).clamp(max=_MAX_LOG_SCALE).exp() / macro_side
        target_scale, wirelength_scale = scales.split(1, dim=1)

        line_logits = _compute_line_logits(
            graph,
            shape,
            target=prior_centre + _TARGET_SHIFT_GAIN * macro_side * shift,
            initial_target_weight=initial_weights.target,
            target_scale=target_scale,
            fourier_coefficients=fourier_coefficients,
            prior_outputs=prior_outputs if prior else None,
        )
        if prior:
            prior_scales = _compute_prior_scales(prior_outputs)
            line_logits = (
                line_logits
                - initial_weights.prior_wirelength * prior_scales[:, :1] * prior.wirelength_cost
                - initial_weights.prior_density * prior_scales[:, 1:] * prior.density_cost
            )
        initial_wirelength_weight = initial_weights.wire_map * self.config["wire_map"]
        wirelength_weight = wirelength_scale * initial_wirelength_weight
        abutment_weight = abutment_offset + initial_weights.abutment
        abutment_weight = abutment_weight.clamp(-MAX_ABUTMENT_WEIGHT, MAX_ABUTMENT_WEIGHT)
        logit_parameters = torch.cat([line_logits, wirelength_weight, abutment_weight], dim=1)

        correction_basis = _build_correction_basis(macro_side, shape, initial_wirelength_weight)
        displacement_penalty = None
        if refinement_head:
            correction_basis = correction_basis * refinement_head.correction_gain
            penalty_weight = initial_weights.prior_density * target_scale * prior_scales[:, 1:]
            displacement_penalty = build_displacement_penalty(
                penalty_weight, macro_side * shift, graph, shape
            )

        prior_position = prior_centre / macro_side
        degree_feature = graph.get_features("degree")[:, 0]
        return DesignEncoding(
            logit_parameters,
            correction_basis,
            self.board.build_message_index(graph, embedding, prior_position)
            if self.board
            else None,
            embedding,
            prior_position,
            degree_feature / (_DEGREE_FEATURE_BOUND - degree_feature),
            displacement_penalty,
        )

    def preferences(
        self, study: DesignEncoding, current: Tensor, board: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Compute the logit parameters (batch, parameters) and the values (batch,) of one design.

        Args:
            study: The design's encoding, from the method `study`.
            current: (batch,) int64, the index of the macro to place.
            board: (batch, macros, 3) float32, the placement state: `placed`, x and y.
        """
        logit_parameters = study.base_parameters[current]
        # The critic's inputs are detached. Its loss is initially large, and must not change the
        # features that the policy uses.
        embedding = study.embedding.detach()[current]
        batch_indices = torch.arange(len(board), device=board.device)
        if study.displacement_penalty:
            previous_centre = board[batch_indices, current, 1:]
            offsets = study.displacement_penalty.compute_logit_offsets(current, previous_centre)
            logit_parameters = logit_parameters + offsets
        if self.board is None or study.message_index is None:
            return logit_parameters, self.critic(embedding)[:, 0]

        # Each row of the batch is passed to the state encoder as one step with one episode.
        source_indices = study.message_index.source_indices[current]
        source_states = board[batch_indices[:, None, None], source_indices, :, None]
        corrections, hidden = (
            output[:, 0] for output in self.board(study.message_index, current, source_states)
        )
        wirelengths = estimate_wirelengths(
            study.message_index, study.degree, board, study.prior_position
        )
        placed_fraction = board[..., 0].mean(dim=1)
        values = self.critic(embedding, hidden.detach(), wirelengths, placed_fraction)
        return logit_parameters + corrections @ study.correction_basis, values

    def ready_to_pretrain(self, untrained: bool, refining: bool) -> None:
        """Freeze the parameters that can only overfit one design.

        Those are the projection of the random Fourier features, which distinguishes similar macros,
        and the head's outputs for the cosine harmonics.

        Args:
            untrained: Whether to also set that projection to zero.
            refining: Whether to freeze everything else as well, except the refinement head.
        """
        freeze_fourier_projection(self.encoder, set_to_zero=untrained)
        if self.refinement_head:
            output_indices = torch.arange(len(self.head.bias), device=self.head.bias.device)
            frozen_outputs = output_indices[self.fourier_coefficient_slice]
            trained_head = self.refinement_head.head if refining else self.head
            for parameter in trained_head.parameters():
                parameter.register_hook(lambda gradient: gradient.index_fill(0, frozen_outputs, 0))
            if refining:
                self.requires_grad_(False)
                self.refinement_head.requires_grad_(True)


class PlannerEvaluator(NamedTuple):
    """The DesignEvaluator of the PlacementNetwork `network`."""

    network: PlacementNetwork

    def encode_design(
        self, graph: DesignGraph, shape: ActionGridShape, refining: bool
    ) -> DesignEncoding:
        """Encode `graph` for the action grid `shape`, and for refinement if `refining`."""
        return self.network.study(graph.to(get_device(self.network)), shape, refining=refining)

    def evaluate_states(
        self, encoding: DesignEncoding, current: Tensor, state: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return logit parameters and values from `encoding`, the `current` macros and `state`."""
        return self.network.preferences(encoding, current, state)


def _add_prior_features(graph: DesignGraph, prior: PlacementPrior) -> DesignGraph:
    """Return `graph` with the features and, as initial positions, the centers of `prior`."""
    nodes = torch.cat([graph.nodes, prior.features], dim=1)
    nodes[:, _INITIAL_POSITION_INDEX : _INITIAL_POSITION_INDEX + 2] = prior.centre
    return graph._replace(nodes=nodes)


def _compute_line_logits(
    graph: DesignGraph,
    shape: ActionGridShape,
    target: Tensor,
    initial_target_weight: float,
    target_scale: Tensor,
    fourier_coefficients: Tensor,
    prior_outputs: Tensor | None,
) -> Tensor:
    """Return the (macros, parameters - 2) column and row logits, without the prior's costs.

    Args:
        graph: The design.
        shape: The dimensions of the action grid.
        target: (macros, 2), the target centers, as fractions of the canvas.
        initial_target_weight: The untrained weight of the smoothed distance from `target`.
        target_scale: (macros, 1), the learned factor of that weight, divided by the macro side.
        fourier_coefficients: (macros, 2 * harmonics), alternating between x and y.
        prior_outputs: The head's prior outputs. With None, mirroring does not change a logit.
    """
    size = graph.get_features("width", "height")
    smoothing_radius = graph.macro_side / 2
    harmonic_count = fourier_coefficients.shape[1] // 2
    frequencies = math.pi * torch.arange(1, harmonic_count + 1, device=size.device)[:, None]
    sections = []
    for axis, line_count in enumerate((shape.cols, shape.rows)):
        line_position = torch.arange(line_count, device=size.device) / line_count
        distance = line_position + (size[:, axis, None] / 2 - target[:, axis, None])
        cosines = torch.cos(frequencies * (line_position + 0.5 / line_count))
        fourier_logits = fourier_coefficients[:, axis::2] @ cosines
        target_weight = initial_target_weight * target_scale
        logits = fourier_logits - target_weight * torch.hypot(distance, smoothing_radius)
        sections.append(logits)
        if shape.mirror_count > 1:
            mirror_logit = (
                0.0 if prior_outputs is None else _MIRROR_LOGIT_GAIN * prior_outputs[:, axis, None]
            )
            sections.append(logits + mirror_logit)
    return torch.cat(sections, dim=1)


def _compute_prior_scales(prior_outputs: Tensor) -> Tensor:
    """Return the (macros, 2) factors of the wirelength and density costs, from `prior_outputs`."""
    log_scales = (
        _LOG_SCALE_GAIN * prior_outputs[:, 2:4] + _COMMON_LOG_SCALE_GAIN * prior_outputs[:, 4:]
    )
    return log_scales.clamp(max=_MAX_LOG_SCALE).exp()


def _build_correction_basis(
    macro_side: Tensor, shape: ActionGridShape, initial_wirelength_weight: float
) -> Tensor:
    """Return the (CORRECTION_COUNT, parameters) effects of unit corrections on a grid of `shape`.

    Corrections 0 and 1 add a slope of one logit per `macro_side` along x and y. Correction 2 adds a
    fraction of `initial_wirelength_weight`, and correction 3 adds to the abutment weight.
    """
    basis = macro_side.new_zeros(CORRECTION_COUNT, shape.parameter_count)
    for axis, line_count in enumerate((shape.cols, shape.rows)):
        line_position = torch.arange(line_count, device=macro_side.device) / line_count
        ramp = ((line_position - 0.5) / macro_side).repeat(shape.mirror_count)
        start = axis * shape.mirror_count * shape.cols
        basis[axis, start : start + len(ramp)] = ramp
    basis[2, WIRELENGTH_WEIGHT_INDEX] = (
        _WIRELENGTH_CORRECTION_GAIN * initial_wirelength_weight / macro_side
    )
    basis[3, ABUTMENT_WEIGHT_INDEX] = 1.0
    return basis
