"""Rollouts of the policies that output the logit parameters of `action_distribution`."""

from collections.abc import Callable

import numpy as np

from chipplace_env.core.geometry import Array

from ..core.run import Run
from .action_distribution import (
    DETERMINISTIC_ACTION,
    FORCED_ACTION,
    ActionSample,
    allocate_action_sample,
    get_problem_grid_shape,
    sample_actions,
    sample_uniform_actions,
)
from .collector import ActionSampler, RolloutBatch, RolloutCollector

WIRE_KEYS = ("wire_x", "wire_y")  # The observation keys that a LogitSampler reads.

# Maps (step index, macro index, slice of the batch, that slice's observation) to a new
# (episodes in the slice, parameters) float32 array of logit parameters.
LogitParameterFunction = Callable[[int, int, slice, dict[str, Array]], Array]


class LogitSampler:
    """An ActionSampler for one batch, which samples from the logit parameters of `policy`.

    Args:
        collector: The collector of the batch. It must observe `WIRE_KEYS`.
        policy: The source of the logit parameters.
        rng: The generator to sample with. If it is None, each action is the most probable one.
        replay_actions: (steps,) actions that episode 0 is forced to take.
        temperature: The softmax temperature, by which the logit parameters are divided.

    Attributes:
        sample: The actions, with the gradients of their log-probabilities. Each field has the shape
            (steps, episodes, ...).
    """

    def __init__(
        self,
        collector: RolloutCollector,
        policy: LogitParameterFunction,
        rng: np.random.Generator | None = None,
        replay_actions: Array | None = None,
        temperature: float = 1.0,
    ) -> None:
        shape = collector.batch_shape
        grid_shape = get_problem_grid_shape(collector.episode_spec.problem)
        self.policy = policy
        self.temperature = temperature
        self.macro_sequence = collector.episode_spec.macro_sequence.tolist()
        self.uniform = np.full(shape, DETERMINISTIC_ACTION) if rng is None else rng.random(shape)
        self.sample = allocate_action_sample(*shape, parameter_count=grid_shape.parameter_count)
        if replay_actions is not None:
            self.sample.action[:, 0] = replay_actions
            self.uniform[:, 0] = FORCED_ACTION

    def __call__(
        self, step: int, env_slice: slice, observation: dict[str, Array], mask: Array
    ) -> tuple[Array, Array]:
        """Return the actions and log-probabilities of the episodes `env_slice` at `step`.

        `observation` and the int8 `mask` are those of these episodes.
        """
        rows = step, env_slice
        action, log_prob, log_prob_gradient = self.sample
        parameters = self.policy(step, self.macro_sequence[step], env_slice, observation)
        sample = sample_actions(
            parameters if self.temperature == 1 else parameters / self.temperature,
            mask,
            observation["wire_x"],
            observation["wire_y"],
            self.uniform[rows],
            out=ActionSample(action[rows], log_prob[rows], log_prob_gradient[rows]),
        )
        return sample.action, sample.log_prob


def make_uniform_sampler(collector: RolloutCollector, rng: np.random.Generator) -> ActionSampler:
    """Return a sampler of uniform legal actions from `rng`, for one batch of `collector`.

    It is faster than a LogitSampler with zero parameters, and reports log-probabilities of 0.
    """
    uniform = rng.random(collector.batch_shape)
    actions = np.zeros(collector.batch_shape, np.int64)
    log_prob = np.zeros(collector.episode_count, np.float32)

    def sample_legal_actions(
        step: int, env_slice: slice, _observation: dict[str, Array], mask: Array
    ) -> tuple[Array, Array]:
        action = actions[step, env_slice]
        sample_uniform_actions(mask, uniform[step, env_slice], action)
        return action, log_prob[env_slice]

    return sample_legal_actions


def make_table_lookup(tables: Array, episode_count: int) -> LogitParameterFunction:
    """Return a function that looks up logit parameters that do not depend on the placement state.

    `tables` has the shape (`episode_count` or 1, macros or 1, parameters).
    """
    tables = np.broadcast_to(np.asarray(tables, np.float32), (episode_count, *np.shape(tables)[1:]))

    def look_up_parameters(
        _step: int, macro: int, env_slice: slice, _observation: dict[str, Array]
    ) -> Array:
        return tables[env_slice, macro % tables.shape[1]].copy()

    return look_up_parameters


def submit_table_rollouts(
    run: Run, collector: RolloutCollector, tables: Array, deterministic: bool = False
) -> RolloutBatch[Array]:
    """Run one batch of `collector`, count it against the budget of `run`, and submit its best.

    `tables` holds the logit parameters, as in `make_table_lookup`. The actions are the most
    probable ones if `deterministic`, and are otherwise sampled with the generator of `run`.
    """
    if deterministic or tables.any():
        policy = make_table_lookup(tables, collector.episode_count)
        sampler: ActionSampler = LogitSampler(
            collector, policy, None if deterministic else run.random
        )
    else:
        sampler = make_uniform_sampler(collector, run.random)
    batch = collector.collect_rollouts(sampler)
    collector.episode_spec.submit_episodes(run, batch.action, batch.cost)
    return batch
