"""MeanFieldPlacer, which computes a prior over macro positions (see `mean_field_state`).

Its `log_hyperparameters` are the logarithms of factors on the default schedules, constants and
gates. The iterations are not differentiated, so the learners tune these by running whole episodes
(see `rl.prior_tuning`).
"""

import threading
from typing import NamedTuple

import numpy as np
import torch
from cachetools import LRUCache, cached
from torch import Tensor, nn

from ...rollouts.action_distribution import ActionGridShape
from ..design_graph import DesignGraph, compute_tensor_digest
from ..migrating_module import MigratingModule
from ..torch_settings import use_training_settings
from .mean_field_state import MeanFieldState, compute_anchor_distances

PRIOR_FEATURE_COUNT = 9  # Five describe the macro, and four the design.

# Bins per axis: this many per side of the median macro, rounded to a multiple and clipped.
_BINS_PER_MACRO_SIDE = 5
_BIN_COUNT_MULTIPLE = 8
_MIN_BIN_COUNT = 24
_MAX_BIN_COUNT = 96

_MAX_WORK = 5e6  # Limits iterations x macros x bins x mirror states. It takes under a second.
_MIN_ITERATION_COUNT = 50  # A design too large for this many keeps its initial placement.
_MAX_ITERATION_FACTOR = 3  # Caps the effect of `iteration_multiplier`.
_PRIOR_CACHE_BYTES = 2**29
_PERTURBATION_STD = 0.2  # Of each log-hyperparameter. It is enough to change the prior.

# The order of the entries below is the layout of `log_hyperparameters` in weights files, and is
# also the order in which `MeanFieldState.run_updates` unpacks them.
# A schedule gives its values at the first, the middle and the last iteration.
_KNOT_COUNT = 3
_DEFAULT_SCHEDULES = {
    "temperature": (0.3, 0.1, 0.03),
    "overlap_weight": (0.3, 1.4, 4.0),  # The cost of overlapping another macro.
    "dual_step_size": (0.05, 0.05, 0.05),  # How fast the multiplier of an overfull bin grows.
    "update_rate": (0.2, 0.45, 0.25),  # The fraction by which a distribution moves to its update.
    "capacity": (1.0, 1.0, 1.0),  # The density above which a bin is overfull.
    "anchor_weight": (0.015, 0.015, 0.015),  # The attraction to the initial position.
}
_DEFAULT_CONSTANTS = {
    "initial_sharpness": 2.0,  # Of the first distribution, around the initial position.
    "boundary_weight": 8.0,  # The cost of extending beyond the canvas.
    "cell_density_weight": 0.3,  # The weight of standard cells in the density.
    "cell_anchor_gain": 150.0,  # The increase of the anchor weight in a design with cells.
}
# A gate scales one schedule for each macro, as a log-linear function of that macro's features.
_GATED_SCHEDULES = ("temperature", "overlap_weight", "anchor_weight")
_GATE_FEATURE_COUNT = 4


class PlacementPrior(NamedTuple):
    """A soft placement of all the macros, and the costs that it implies for each of them.

    Costs are divided by the macro's degree, and distances are in macro sides.

    Attributes:
        centre: (macros, 2), the expected centers, as fractions of the canvas.
        wirelength_cost: (macros, parameters - 2), the cost of each column and row in wirelength to
            the macros that are placed later.
        density_cost: (macros, parameters - 2), its cost in area that those macros need.
        features: (macros, PRIOR_FEATURE_COUNT), from 0 to 1, inputs of the GNN.
    """

    centre: Tensor
    wirelength_cost: Tensor
    density_cost: Tensor
    features: Tensor

    def to(self, device: torch.device) -> "PlacementPrior":
        """Return this prior with its tensors on `device`."""
        return PlacementPrior(*(field.to(device) for field in self))


# Every update, and every copy of a network, requests the same prior.
_PRIOR_CACHE: LRUCache[object, PlacementPrior] = LRUCache(
    _PRIOR_CACHE_BYTES, lambda prior: sum(field.nbytes for field in prior)
)


class MeanFieldPlacer(MigratingModule):
    """Computes a PlacementPrior by annealed mean-field iteration.

    Args:
        iteration_count: The number of iterations, if the design is small enough for them.

    Attributes:
        log_hyperparameters: The logarithms of the factors on the default hyperparameters.
        iteration_multiplier: A scalar that multiplies the iterations, up to three times
            `iteration_count`. A learner may increase it.
    """

    iteration_multiplier: Tensor

    def __init__(self, iteration_count: int) -> None:
        super().__init__()
        self.iteration_count = iteration_count
        self.split_sizes = [
            _KNOT_COUNT * len(_DEFAULT_SCHEDULES) + len(_DEFAULT_CONSTANTS),
            len(_GATED_SCHEDULES) * _GATE_FEATURE_COUNT,
        ]
        self.log_hyperparameters = nn.Parameter(
            torch.zeros(sum(self.split_sizes)), requires_grad=False
        )
        self.register_buffer("iteration_multiplier", torch.ones(()))

    def forward(self, graph: DesignGraph, shape: ActionGridShape) -> PlacementPrior:
        """Return the cached prior of `graph` on a grid of `shape`, on the device of `graph`."""
        return self._compute_cached_prior(graph, shape).to(graph.nodes.device)

    def count_iterations(self, graph: DesignGraph, shape: ActionGridShape) -> int:
        """Return the iterations to run for `graph` and `shape`, or 0 if the design is too large."""
        work_per_iteration = len(graph.nodes) * _select_bin_count(graph) * shape.mirror_count
        base_count = min(self.iteration_count, int(_MAX_WORK / work_per_iteration))
        if base_count < min(_MIN_ITERATION_COUNT, self.iteration_count):
            return 0
        return min(
            int(base_count * self.iteration_multiplier),
            _MAX_ITERATION_FACTOR * self.iteration_count,
        )

    def _compute_cache_key(self, graph: DesignGraph, shape: ActionGridShape) -> object:
        """Return a key that identifies `graph`, `shape` and the hyperparameters by content."""
        tensors = *graph, self.log_hyperparameters, self.iteration_multiplier
        return self.iteration_count, shape, compute_tensor_digest(tensors)

    @cached(_PRIOR_CACHE, _compute_cache_key, threading.Lock())
    def _compute_cached_prior(self, graph: DesignGraph, shape: ActionGridShape) -> PlacementPrior:
        """Return the prior of `graph` and `shape` under this module's hyperparameters."""
        return self.compute_priors(graph, shape, self.log_hyperparameters[None])[0]

    @use_training_settings()  # Priors are cached, and training cannot use inference tensors.
    @torch.no_grad()
    def compute_priors(
        self, graph: DesignGraph, shape: ActionGridShape, candidates: Tensor
    ) -> list[PlacementPrior]:
        """Compute priors for `graph` on a grid of `shape`, on the CPU.

        `candidates` is (priors, hyperparameters). Each row replaces `log_hyperparameters`.
        """
        graph = graph.to("cpu")
        candidates = candidates.cpu().float()
        total_iterations = self.count_iterations(graph, shape)
        if not total_iterations:
            return [build_fallback_prior(graph, shape)] * len(candidates)
        state = MeanFieldState(graph, shape.mirror_count, _select_bin_count(graph))

        log_factors, gate_weights = candidates.split(self.split_sizes, dim=1)
        default_knots = [value for knots in _DEFAULT_SCHEDULES.values() for value in knots]
        log_defaults = torch.tensor([*default_knots, *_DEFAULT_CONSTANTS.values()]).log()
        log_knots, log_constants = (log_factors + log_defaults).split(len(default_knots), dim=1)
        schedules = _interpolate_schedules(log_knots, total_iterations)
        gate_weights = gate_weights.unflatten(1, (-1, _GATE_FEATURE_COUNT))
        gates = (gate_weights @ state.macro_features.T).exp()

        state.run_updates(schedules.permute(2, 1, 0), gates.transpose(0, 1), log_constants.exp().T)
        batched_fields = state.compute_prior_fields(shape)
        return [PlacementPrior(*fields) for fields in zip(*batched_fields, strict=True)]


def _interpolate_schedules(log_knots: Tensor, iteration_count: int) -> Tensor:
    """Interpolate `log_knots` (candidates, 3 * schedules) quadratically, and exponentiate.

    The result is (candidates, schedules, `iteration_count`).
    """
    progress = torch.linspace(0, 1, iteration_count)
    lagrange_basis = torch.stack(
        [
            (1 - progress) * (1 - 2 * progress),
            4 * progress * (1 - progress),
            progress * (2 * progress - 1),
        ]
    )
    return (log_knots.unflatten(1, (-1, _KNOT_COUNT)) @ lagrange_basis).exp()


def perturb_hyperparameters(
    log_hyperparameters: Tensor, rng: np.random.Generator, candidate_count: int
) -> Tensor:
    """Return `candidate_count` rows of `log_hyperparameters` plus Gaussian noise from `rng`."""
    noise = rng.standard_normal((candidate_count, len(log_hyperparameters)))
    return log_hyperparameters + _PERTURBATION_STD * log_hyperparameters.new_tensor(noise)


def clear_prior_cache() -> None:
    """Discard the priors that all the networks in this process have cached."""
    _PRIOR_CACHE.clear()


def _select_bin_count(graph: DesignGraph) -> int:
    """Return the number of position bins per axis for `graph`."""
    median_side = float(graph.get_features("width", "height").prod(dim=1).sqrt().quantile(0.5))
    multiples = round(_BINS_PER_MACRO_SIDE / median_side / _BIN_COUNT_MULTIPLE)
    return int(np.clip(_BIN_COUNT_MULTIPLE * multiples, _MIN_BIN_COUNT, _MAX_BIN_COUNT))


def build_fallback_prior(graph: DesignGraph, shape: ActionGridShape) -> PlacementPrior:
    """Return a prior for `graph` and `shape` from the initial placement, without any iteration.

    The wirelength to later macros is approximated by the distance from the initial position.
    """
    graph = graph.to("cpu")
    wirelength_cost = compute_anchor_distances(graph, shape)
    return PlacementPrior(
        centre=graph.initial_position,
        wirelength_cost=wirelength_cost,
        density_cost=torch.zeros_like(wirelength_cost),
        features=torch.zeros(len(wirelength_cost), PRIOR_FEATURE_COUNT),
    )
