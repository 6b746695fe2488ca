"""The episode loop: the one function that alternates between a policy and an environment."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, cast

import gymnasium as gym

from chipplace_env.core.geometry import Array

from ..core.run import Run

# Maps (step index, observation, int8 action mask) to the argument of the environment's `step`.
ActionFunction = Callable[[int, dict[str, Array], Array], Any]


class Transition(NamedTuple):
    """One step: its index and action, and what the environment returned for it.

    In a vector environment, everything but `step` has a leading axis of sub-environments.
    """

    step: int
    action: Any
    observation: dict[str, Array]
    reward: Any
    terminated: Any
    info: dict[str, Any]


def iterate_transitions(
    env: gym.Env[Any, Any] | gym.vector.VectorEnv[Any, Any, Any],
    reset_result: tuple[dict[str, Array], dict[str, Any]],
    select_action: ActionFunction,
    step_count: int,
) -> Iterator[Transition]:
    """Step `env` with the actions of `select_action`, and yield each transition.

    Args:
        env: A single or a vector environment.
        reset_result: The observation and the `info` that `env.reset` has just returned.
        select_action: The policy.
        step_count: The number of steps. A single environment stops earlier if its episode is
            infeasible. A vector environment does not: it resets that episode and continues.
    """
    observation, info = reset_result
    resets_automatically = isinstance(env, gym.vector.VectorEnv)
    for step in range(step_count):
        action = select_action(step, observation, info["action_mask"])
        observation, reward, terminated, _, info = env.step(action)
        yield Transition(step, action, observation, reward, terminated, info)
        if not resets_automatically and terminated:
            return


def replay_transitions(
    env: gym.Env[Any, Any] | gym.vector.VectorEnv[Any, Any, Any],
    reset_result: tuple[dict[str, Array], dict[str, Any]],
    actions: Array,
) -> Iterator[Transition]:
    """Yield the transitions of the recorded `actions`, which have a leading axis of steps.

    `env` and `reset_result` are as in `iterate_transitions`.
    """
    return iterate_transitions(env, reset_result, lambda step, *_: actions[step], len(actions))


def run_single_episode(
    run: Run, env: gym.Env[Any, Any], select_action: ActionFunction
) -> Transition:
    """Run one episode of `select_action`, and return its last transition.

    `env` is a single MacroPlace-v0 of `run.problem`. The placement is reported to `run` if it is a
    new best. The caller counts the episode against the budget.
    """
    for transition in iterate_transitions(env, env.reset(), select_action, len(run.problem.order)):
        info = transition.info
    if info["is_success"] and info["cost"] < run.best_cost:
        run.report(cast(Any, env.unwrapped).engine.get_clustered_placement(0))
    return transition
