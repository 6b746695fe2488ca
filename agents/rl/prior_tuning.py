"""Random search over the mean-field placer's hyperparameters, which have no gradient."""

import math

import torch
from torch import nn

from ..core.run import Run
from ..networks.builtin_networks import get_mean_field_placer
from ..networks.design_graph import build_graph
from ..networks.prior.mean_field_placer import perturb_hyperparameters
from ..rollouts.action_distribution import get_problem_grid_shape
from ..rollouts.episode_spec import EpisodeSpec
from .policy_rollouts import make_policy_rollouts

_MAX_BUDGET_FRACTION = 0.15
_MAX_CANDIDATE_COUNT = 32  # Including the network's initial hyperparameters.
_EVALUATIONS_PER_CANDIDATE = 1000  # A budget of evaluations allows one candidate per this many.
_MAX_ITERATION_MULTIPLIER = 8  # The multiplier doubles with each candidate until it reaches this.


@torch.no_grad()
def tune_prior_hyperparameters(run: Run, episode_spec: EpisodeSpec, network: nn.Module) -> None:
    """Spend the start of `run` on tuning the prior of `network`, in place.

    Each candidate has perturbed hyperparameters and more iterations, and is scored by one
    deterministic episode of `episode_spec`. The best is kept. Sampling explores only near the
    prior, so this step decides the global layout. It does nothing if the episodes use no prior.

    The first candidate is the network as it is. `evaluate_policy` must already have recorded its
    cost as the metric `policy_cost` of `run`.
    """
    placer = get_mean_field_placer(network)
    if episode_spec.refining or placer is None:
        return
    if not placer.count_iterations(build_graph(run.problem), get_problem_grid_shape(run.problem)):
        return
    rollouts = make_policy_rollouts(network, episode_spec, 1)
    best_cost = run.figures["policy_cost"]
    best_hyperparameters = placer.log_hyperparameters.clone()
    best_multiplier = placer.iteration_multiplier.clone()
    max_evaluations = run.max_evaluations or math.inf
    candidate_count = min(max_evaluations / _EVALUATIONS_PER_CANDIDATE, _MAX_CANDIDATE_COUNT)
    last_candidate_progress = 0.0  # The fraction of the budget that the last candidate took.
    for _ in range(int(candidate_count) - 1):
        growth_factor = 2 if placer.iteration_multiplier < _MAX_ITERATION_MULTIPLIER else 1
        start_progress = run.progress
        if start_progress + growth_factor * last_candidate_progress > _MAX_BUDGET_FRACTION:
            break
        placer.log_hyperparameters.copy_(
            perturb_hyperparameters(best_hyperparameters, run.random, 1)[0]
        )
        placer.iteration_multiplier *= growth_factor
        batch = rollouts.collect_batch(network, None)
        episode_spec.submit_episodes(run, batch.action, batch.cost)
        if batch.cost[0] < best_cost:
            best_cost = batch.cost[0]
            best_hyperparameters = placer.log_hyperparameters.clone()
            best_multiplier = placer.iteration_multiplier.clone()
        last_candidate_progress = run.progress - start_progress
    placer.log_hyperparameters.copy_(best_hyperparameters)
    placer.iteration_multiplier.copy_(best_multiplier)
