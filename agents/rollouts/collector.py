"""Collection of batches of episodes in the public vector environment."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import gymnasium as gym
import numpy as np

from chipplace_env.core.geometry import Array

from ..core.run import Run
from .episode_loop import iterate_transitions
from .episode_spec import EpisodeSpec

_TARGET_BATCH_SECONDS = 0.06  # On one core.
_MIN_PREFERRED_BATCH_SIZE = 16  # Episodes. Only a short budget makes a batch smaller.
_MAX_BATCH_BUDGET_FRACTION = 0.06  # The part of a budget in seconds that one batch may take.
# The default limits on the episodes in a batch. A search that refines starts each batch from the
# best episode so far, so it gains more from many batches than from large ones.
_MAX_PLACEMENT_BATCH_SIZE = 256
_MAX_REFINEMENT_BATCH_SIZE = 16

# The work of a step is estimated in grid cells. A further thread helps only if its kernels run much
# longer than the Python code between them.
_WORK_PER_LINE = 50  # For each grid column and row.
_MIN_WORK_PER_THREAD = 40_000

_LogProb = TypeVar("_LogProb")
_NewLogProb = TypeVar("_NewLogProb")

# Maps (step index, slice of the batch, that slice's observation, its int8 action masks) to the
# slice's actions and their log-probabilities. Threads call it concurrently, for disjoint slices.
ActionSampler = Callable[[int, slice, dict[str, Array], Array], tuple[Array, Array]]


class RolloutBatch(NamedTuple, Generic[_LogProb]):
    """A batch of finished episodes. Step t of each places `episode_spec.macro_sequence[t]`.

    An infeasible episode ends early. Its later entries belong to no episode: see `step_mask`.

    Attributes:
        action: (steps, episodes) int64.
        log_prob: (steps, episodes) float32: an array, or for a learner a differentiable tensor.
        reward: (steps, episodes), the dense reward.
        episode_length: (episodes,), in steps.
        cost: (episodes,). It is infinite for an infeasible episode.
    """

    action: Array
    log_prob: _LogProb
    reward: Array
    episode_length: Array
    cost: Array

    @property
    def step_mask(self) -> Array:
        """The (steps, episodes) bool mask of the steps that are part of their episode."""
        return np.arange(len(self.reward))[:, None] < self.episode_length

    def with_log_prob(self, log_prob: _NewLogProb) -> "RolloutBatch[_NewLogProb]":
        """Return this batch with `log_prob`, which may have another type, in place of its own."""
        return RolloutBatch(self.action, log_prob, self.reward, self.episode_length, self.cost)

    def select_episodes(self: "RolloutBatch[Any]", episodes: slice) -> "RolloutBatch[_LogProb]":
        """Return a view of the slice `episodes` of this batch."""
        return RolloutBatch(
            self.action[:, episodes],
            self.log_prob[:, episodes],
            self.reward[:, episodes],
            self.episode_length[episodes],
            self.cost[episodes],
        )


class RolloutCollector:
    """Runs batches of episodes under any ActionSampler, on one or more threads.

    Args:
        episode_spec: The episodes to run. The attribute may be replaced by a spec that differs only
            in its start placement.
        episode_count: The batch size.
        observation_keys: The keys of the observation that the sampler reads.
        cores: The maximum number of threads.

    Attributes:
        envs: One vector environment for each thread.
        env_slices: The slice of the batch that each of them runs.
    """

    def __init__(
        self,
        episode_spec: EpisodeSpec,
        episode_count: int,
        observation_keys: Sequence[str],
        cores: int = 1,
    ) -> None:
        self.episode_spec = episode_spec
        self.episode_count = episode_count
        thread_count = _select_thread_count(episode_spec, episode_count, cores)
        boundaries = np.linspace(0, episode_count, thread_count + 1).astype(int).tolist()
        self.env_slices = list(map(slice, boundaries, boundaries[1:]))
        self.envs = [
            episode_spec.make_envs(env_slice.stop - env_slice.start, observation_keys)
            for env_slice in self.env_slices
        ]

    @property
    def batch_shape(self) -> tuple[int, int]:
        """The numbers of steps and of episodes in a batch."""
        return len(self.episode_spec.macro_sequence), self.episode_count

    def collect_rollouts(self, sampler: ActionSampler) -> RolloutBatch[Array]:
        """Run one batch of episodes, with the actions of `sampler`."""
        shape = self.batch_shape
        batch = RolloutBatch(
            action=np.zeros(shape, np.int64),
            log_prob=np.zeros(shape, np.float32),
            reward=np.zeros(shape),
            episode_length=np.zeros(self.episode_count, int),
            cost=np.zeros(self.episode_count),
        )
        fill_slice = partial(self._fill_slice, batch, sampler)
        with ThreadPoolExecutor(len(self.envs)) as pool:
            worker_results = pool.map(fill_slice, self.envs[1:], self.env_slices[1:])
            fill_slice(self.envs[0], self.env_slices[0])
            list(worker_results)  # Wait for the workers, and raise their exceptions.
        return batch

    def _fill_slice(
        self,
        batch: RolloutBatch[Array],
        sampler: ActionSampler,
        env: gym.vector.VectorEnv[Any, Any, Any],
        env_slice: slice,
    ) -> None:
        """Run the episodes `env_slice` in `env` under `sampler`, and write them to `batch`."""
        actions, log_probs, rewards, episode_length, cost = batch.select_episodes(env_slice)

        def select_action(step: int, observation: dict[str, Array], mask: Array) -> Array:
            action, log_probs[step] = sampler(step, env_slice, observation, mask)
            return action

        reset_result = self.episode_spec.reset_envs(env)
        transitions = iterate_transitions(env, reset_result, select_action, len(actions))
        for step, action, _, reward, terminated, info in transitions:
            actions[step] = action
            rewards[step] = reward
            if np.count_nonzero(terminated):
                # The episode that follows an infeasible one, after the automatic reset, is ignored.
                has_ended = terminated & (episode_length == 0)
                episode_length[has_ended] = step + 1
                cost[has_ended] = np.where(info["is_success"], info["cost"], np.inf)[has_ended]


def _select_thread_count(episode_spec: EpisodeSpec, episode_count: int, cores: int) -> int:
    """Return the threads, at most `cores`, for `episode_count` episodes of `episode_spec`."""
    max_thread_count = min(cores, episode_count)
    if episode_spec.problem.clustered_design.cluster_placer:
        return max_thread_count
    grid = episode_spec.problem.grid
    work = episode_count * (grid.rows * grid.cols + _WORK_PER_LINE * (grid.rows + grid.cols))
    return min(max_thread_count, max(work // _MIN_WORK_PER_THREAD, 1))


def select_batch_size(
    episode_spec: EpisodeSpec,
    run: Run | None = None,
    minimum: int = 1,
    maximum: int | None = None,
) -> int:
    """Return a number of episodes of `episode_spec` that takes a fraction of a second.

    The result is at most `maximum`, which by default suits a search that keeps its best episode. If
    `run` has a budget in seconds, the result is reduced, though not below `minimum`, so that the
    budget lasts for several batches.
    """
    if maximum is None:
        maximum = _MAX_REFINEMENT_BATCH_SIZE if episode_spec.refining else _MAX_PLACEMENT_BATCH_SIZE
    episode_seconds = episode_spec.episode_seconds
    power_of_two = 2 ** np.floor(np.log2(_TARGET_BATCH_SECONDS / episode_seconds))
    episode_count = int(np.clip(power_of_two, _MIN_PREFERRED_BATCH_SIZE, maximum))
    if run and run.max_seconds:
        episodes_per_core = int(_MAX_BATCH_BUDGET_FRACTION * run.max_seconds / episode_seconds)
        episode_count = max(min(episode_count, episodes_per_core * run.cores), minimum)
    return episode_count
