"""Recovery from infeasible episodes, by raising the abutment weight so that macros pack tightly."""

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from chipplace_env.core.geometry import Array

from ..core.run import Run
from .action_distribution import ABUTMENT_WEIGHT_INDEX, MAX_ABUTMENT_WEIGHT
from .collector import RolloutCollector
from .logit_sampler import LogitParameterFunction, LogitSampler

_ABUTMENT_WEIGHT_INCREMENT = 4  # In logits, for each failed attempt.
_MAX_INFEASIBLE_FRACTION = 0.5  # A sampled batch with more infeasible episodes has failed.
_RETRY_COUNT = 7  # Of an infeasible deterministic episode.
_RETRY_LOGIT_DIVISOR = 4  # Each retry divides the other logit parameters by this once more.


def increase_abutment_weight(weight: float | Array, failure_count: int = 1) -> Any:
    """Return the abutment `weight`, a number or an array, after `failure_count` failed attempts."""
    increment = _ABUTMENT_WEIGHT_INCREMENT * failure_count
    return np.minimum(np.maximum(weight, 0) + increment, MAX_ABUTMENT_WEIGHT)


def adapt_abutment_weight(weight: float, costs: Array) -> float:
    """Return the next abutment weight after a batch that `weight` gave the (episodes,) `costs`.

    It increases if most of the episodes were infeasible.
    """
    has_failed = np.isinf(costs).mean() > _MAX_INFEASIBLE_FRACTION
    return float(increase_abutment_weight(weight)) if has_failed else weight


def run_deterministic_episode(
    run: Run,
    collector: RolloutCollector,
    policy: LogitParameterFunction,
    fallback_policies: Iterable[LogitParameterFunction] = (),
) -> float:
    """Run the deterministic episode of `policy`, submit it to `run`, and return its cost.

    While `run` has no legal placement, each of `fallback_policies` is tried next, and then `policy`
    with increasing abutment weights. The returned cost is still that of the first episode.
    `collector` must have a batch size of 1.
    """

    def compute_packing_parameters(failure_count: int, *policy_arguments: Any) -> Array:
        parameters = policy(*policy_arguments)
        parameters[:, :ABUTMENT_WEIGHT_INDEX] /= _RETRY_LOGIT_DIVISOR**failure_count
        parameters[:, ABUTMENT_WEIGHT_INDEX] = increase_abutment_weight(
            parameters[:, ABUTMENT_WEIGHT_INDEX], failure_count
        )
        return parameters

    packing_policies: list[LogitParameterFunction] = [
        partial(compute_packing_parameters, count) for count in range(1, _RETRY_COUNT + 1)
    ]
    costs = []
    for candidate_policy in chain([policy], fallback_policies, packing_policies):
        batch = collector.collect_rollouts(LogitSampler(collector, candidate_policy))
        collector.episode_spec.submit_episodes(run, batch.action, batch.cost)
        costs.append(float(batch.cost[0]))
        if run.best:
            break
    return costs[0]
