"""The specification of an episode: constructing a placement, or refining one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from chipplace_env.core.design import Placement
from chipplace_env.core.geometry import Array
from chipplace_env.problem.actions import decode_action
from chipplace_env.problem.grid_projection import (
    GridPlacement,
    compute_flips,
    convert_grid_placement,
    project_to_grid,
)
from chipplace_env.problem.problem import Problem

from ..core.run import Run
from ..core.runtime_estimates import estimate_episode_seconds, estimate_max_batch_seconds


class EpisodeSpec(NamedTuple):
    """The environment and options that define an episode.

    Attributes:
        problem: The placement problem.
        start_placement: The placement that MacroRefine-v0 refines, or None for MacroPlace-v0.
        passes: The number of passes over the macros in a refinement episode.
    """

    problem: Problem
    start_placement: Placement | None = None
    passes: int = 1

    @property
    def refining(self) -> bool:
        """Whether the episodes refine `start_placement`, instead of filling an empty canvas."""
        return self.start_placement is not None

    @property
    def env_id(self) -> str:
        """The Gymnasium id of the environment."""
        return "MacroRefine-v0" if self.refining else "MacroPlace-v0"

    @property
    def env_options(self) -> dict[str, Any]:
        """The keyword arguments of `gym.make` that are specific to `env_id`."""
        return {"placement": self.start_placement, "passes": self.passes} if self.refining else {}

    @property
    def macro_sequence(self) -> Array:
        """The (steps,) index of the macro that each step places."""
        return np.tile(self.problem.order, self.passes if self.refining else 1)

    @property
    def episode_seconds(self) -> float:
        """The estimated time that one more episode adds to a batch, on one core."""
        return (
            len(self.macro_sequence)
            / len(self.problem.order)
            * estimate_episode_seconds(self.problem)
        )

    def estimate_batch_seconds(self, episode_count: int, cores: int) -> float:
        """Return a conservative estimate of the time for `episode_count` episodes on `cores`."""
        return estimate_max_batch_seconds(self.episode_seconds, episode_count, cores)

    def with_best_start(self, run: Run) -> "EpisodeSpec":
        """Return a copy that refines the best placement of `run`, if this spec refines at all."""
        return self._replace(start_placement=self.start_placement and run.best)

    def make_envs(
        self, env_count: int, observation_keys: Sequence[str]
    ) -> gym.vector.VectorEnv[Any, Any, Any]:
        """Create `env_count` vectorized environments with dense rewards and `observation_keys`."""
        return gym.make_vec(
            self.env_id,
            env_count,
            design=self.problem,
            reward="dense",
            observe=observation_keys,
            **self.env_options,
        )

    def reset_envs(self, envs: gym.vector.VectorEnv[Any, Any, Any]) -> tuple[Any, dict[str, Any]]:
        """Reset `envs` to this spec's start, which may have changed since they were created."""
        return envs.reset(options={"placement": self.start_placement} if self.refining else None)

    def decode_placement(self, actions: Array) -> Placement:
        """Return the placement that results from the (steps,) `actions` of one episode."""
        problem = self.problem
        last_pass = actions[-len(problem.order) :]
        macro_actions = last_pass[np.argsort(problem.order)]
        flips, rows, columns = decode_action(macro_actions, problem.grid.rows, problem.grid.cols)
        if self.start_placement:  # Flips that the actions do not control keep their initial values.
            flips = flips | (compute_flips(problem, self.start_placement) & ~problem.flips)
        return convert_grid_placement(
            problem, GridPlacement(np.column_stack([columns, rows]), flips)
        )

    def submit_episodes(self, run: Run, actions: Array, costs: Array) -> None:
        """Count a batch of episodes against the budget of `run`, and submit the best one.

        `actions` is (steps, episodes) and `costs` is (episodes,). Episodes beyond a budget of
        evaluations are ignored, but the first one always counts.
        """
        costs = costs[: run.affordable(len(costs)) or 1]
        if costs.min() < run.best_cost:
            run.report(self.decode_placement(actions[:, costs.argmin()]))
        feasible_costs = costs[np.isfinite(costs)]
        mean_cost = float(feasible_costs.mean()) if len(feasible_costs) else np.inf
        run.spend(len(costs), len(costs) * len(actions), mean_cost)


def make_episode_spec(run: Run, passes: int) -> EpisodeSpec:
    """Return the episode specification for `run`.

    If `run.start` is set, it is projected onto the grid and submitted to `run`, and the episodes
    refine it in `passes` passes.
    """
    if run.start is None:
        return EpisodeSpec(run.problem)
    start_placement = convert_grid_placement(run.problem, project_to_grid(run.problem, run.start))
    run.report(start_placement)
    return EpisodeSpec(run.problem, start_placement, passes)
