"""The Stable-Baselines3 callback that connects PPO's training to a Run and its budget."""

import numpy as np
from stable_baselines3.common.callbacks import BaseCallback

from chipplace_env.core.geometry import Array

from ..core.run import Run
from ..core.runtime_estimates import PPO_UPDATE_FACTOR
from ..rollouts.episode_spec import EpisodeSpec


class BudgetCallback(BaseCallback):
    """Reports finished episodes to a run, and stops training when its budget is spent.

    Args:
        run: receives the episodes and holds the budget.
        episode_spec: describes the episodes, and converts their actions to placements.
    """

    def __init__(self, run: Run, episode_spec: EpisodeSpec) -> None:
        super().__init__()
        self.run = run
        self.episode_spec = episode_spec

    def _on_training_start(self) -> None:
        """Allocate the (steps, envs) action history, and initialize the time estimates."""
        env_count = self.training_env.num_envs
        self.actions: Array = np.zeros((len(self.episode_spec.macro_sequence), env_count), int)
        self.env_indices = np.arange(env_count)
        self.step_indices = np.zeros(env_count, int)
        self.phase_start_time = 0.0  # `run.seconds` when the current rollout or update started
        self.update_seconds = 0.0
        self.should_stop = False
        self.final_step_seconds = env_count * self._measure_cluster_placement_seconds()

    def _measure_cluster_placement_seconds(self) -> float:
        """Time an episode's last step, which places the clusters and cannot be interrupted."""
        run = self.run
        start_time = run.seconds
        if run.best and run.max_seconds and run.problem.clustered_design.cluster_placer:
            macro_centres = run.best.centre[run.problem.netlist.macros]
            run.problem.cost(run.admitted(macro_centres))
        return run.seconds - start_time

    def _on_rollout_start(self) -> None:
        """Record the previous update's duration, and reserve time for the episodes' last step."""
        if self.phase_start_time:
            self.update_seconds = self.run.seconds - self.phase_start_time
        self.phase_start_time = self.run.seconds
        self.run.expect(self.final_step_seconds)

    def _on_rollout_end(self) -> None:
        """Stop if the next update, which cannot be interrupted, would exceed the budget."""
        rollout_seconds = self.run.seconds - self.phase_start_time
        self.run.expect(self.update_seconds or PPO_UPDATE_FACTOR * rollout_seconds)
        self.phase_start_time = self.run.seconds
        self.should_stop = self.run.progress >= 1

    def _on_step(self) -> bool:
        """Record the actions, report the finished episodes, and return whether to continue."""
        self.actions[self.step_indices, self.env_indices] = self.locals["actions"]
        self.step_indices += 1
        if self.locals["dones"].any():
            done_indices = np.flatnonzero(self.locals["dones"])
            infos = [self.locals["infos"][index] for index in done_indices]
            costs = np.array([info["cost"] if info["is_success"] else np.inf for info in infos])
            self.episode_spec.submit_episodes(self.run, self.actions[:, done_indices], costs)
            self.step_indices[done_indices] = 0
        return not self.should_stop and self.run.progress < 1
