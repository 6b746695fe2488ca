"""Construction of `info` dicts. All steps have the same keys, as Minari's collector requires."""

import math
from typing import Any

import numpy as np

from ...core.geometry import Array
from ...core.hpwl import compute_wirelength
from ...costs.objective import Objective
from ...problem.grid_projection import sample_centres
from .placement_engine import PlacementEngine
from .state import SUCCEEDED

# The values before an episode terminates. NaN would fail Gymnasium's environment checker.
_NONTERMINAL_VALUES = {
    "cost": math.inf,
    "wirelength": math.inf,
    "is_success": False,
    "illegal_actions": 0,
}
# An objective's terms with these names are left out of `info`.
_RESERVED_KEYS = {*_NONTERMINAL_VALUES, "action_mask", "design", "start_cost", "episode"}


def compute_infeasible_cost(scale: float | Array, completed_fraction: Array) -> Array:
    """Return the cost of episodes that became infeasible after `completed_fraction` of their steps.

    It falls linearly from 2 * `scale` to `scale`, so that a policy gains by failing later. The
    environment's `scale` is the objective's upper bound, so every feasible episode costs less.
    """
    return scale * (2 - completed_fraction)


class InfoBuilder:
    """Builds the `info` values and the terminal rewards for the episodes of `engine`."""

    def __init__(self, engine: PlacementEngine) -> None:
        self.engine = engine
        self._term_names: list[str] = []
        self._queried_classes: set[type] = set()
        self._collect_term_names()

    def _collect_term_names(self) -> None:
        """Evaluate each new objective class once, to find the names of its terms."""
        for problem in self.engine.problems:
            objective_class = type(problem.objective)
            has_terms = objective_class.terms is not Objective.terms
            if has_terms and objective_class not in self._queried_classes:
                self._queried_classes.add(objective_class)
                centres = sample_centres(problem, np.random.default_rng(0))
                placement = problem.clustered_design.complete_placement(centres)
                terms = problem.objective.terms(placement)
                used_keys = {*_RESERVED_KEYS, *self._term_names}
                self._term_names += [name for name in terms if name not in used_keys]

    def build_nonterminal_infos(self) -> list[dict[str, Any]]:
        """Return each episode's `info` before termination, without `action_mask`."""
        engine = self.engine
        if engine.design_source.sampler:
            self._collect_term_names()
        values = _NONTERMINAL_VALUES | dict.fromkeys(self._term_names, math.inf)
        if engine.refinement:
            values["start_cost"] = math.inf
        return [
            {"design": engine.problems[slot].design.name, **values} for slot in engine.state.slot
        ]

    def evaluate_terminal_step(self, env_indices: Array) -> tuple[Array, dict[str, Array]]:
        """Evaluate the episodes at `env_indices`, which have just terminated.

        An infeasible episode costs `compute_infeasible_cost`. Its wirelength and terms are
        infinite.

        Returns:
            The scaled terminal rewards, and the unscaled `info` metrics by key. All arrays are
            parallel to `env_indices`.
        """
        engine = self.engine
        state = engine.state
        parameters = engine.reward_parameters
        slots = state.slot[env_indices]
        is_success = state.status[env_indices] == SUCCEEDED
        kernel_wirelengths = state.wirelength[env_indices]
        progress = state.step_index[env_indices] / (
            engine.arrays.macro_count[slots] * engine.pass_count
        )
        failure_costs = compute_infeasible_cost(parameters.upper_bound[slots], progress)
        costs = np.where(is_success, kernel_wirelengths, failure_costs)
        wirelengths = np.where(is_success, kernel_wirelengths, np.inf)

        metrics = {name: np.full(len(env_indices), np.inf) for name in self._term_names}
        for index in np.flatnonzero(is_success & ~parameters.is_cost_exact[slots]):
            problem = engine.problems[slots[index]]
            placement = engine.get_clustered_placement(env_indices[index])
            cost, terms = problem.capabilities.compute_cost_and_terms(placement)
            costs[index] = problem.check_cost_bound(cost)
            is_wirelength = problem.capabilities.is_wirelength
            wirelengths[index] = costs[index] if is_wirelength else compute_wirelength(placement)
            for name in metrics.keys() & terms:
                metrics[name][index] = terms[name]
        metrics.update(cost=costs, wirelength=wirelengths, is_success=is_success)

        initial_wirelengths, initial_costs = engine.compute_initial_costs(env_indices)
        if engine.refinement:
            metrics["start_cost"] = initial_costs
        # The terminal reward is the return minus the dense rewards of the earlier steps.
        previous_wirelengths = kernel_wirelengths - state.wirelength_delta[env_indices]
        earlier_rewards = parameters.reward_per_length[slots] * (
            previous_wirelengths - initial_wirelengths
        )
        returns = parameters.reward_scale[slots] * (initial_costs - costs)
        return returns - earlier_rewards, metrics
