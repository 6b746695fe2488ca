"""An adapter from a masked policy function to the `Agent` interface."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium as gym

from chipplace_env.core.geometry import Array

from ..core.agent import Agent
from ..core.run import Run
from .episode_loop import run_single_episode


class PolicyAgent(Agent):
    """An agent that runs episodes of a masked policy function until the budget ends.

    Args:
        policy: Maps a MacroPlace-v0 observation and an (actions,) bool mask to an action.
            A torch module is called in evaluation mode.
    """

    ignores = ("start",)

    def __init__(self, policy: Callable[[dict[str, Array], Array], int]) -> None:
        self.policy = policy

    def solve(self, run: Run) -> None:
        """Run episodes of the policy until the budget of `run` ends."""
        with _use_evaluation_mode(self.policy):
            self._run_episodes(run)

    def _run_episodes(self, run: Run) -> None:
        """Run at least one episode, and report to `run` each placement that is a new best."""
        env = gym.make("MacroPlace-v0", design=run.problem, on_illegal="raise")

        def select_action(_step: int, observation: dict[str, Array], mask: Array) -> int:
            return self.policy(observation, mask.astype(bool))

        while not run.evaluations or run.progress < 1:
            last_transition = run_single_episode(run, env, select_action)
            info = last_transition.info
            run.spend(1, last_transition.step + 1, info["cost"] if info["is_success"] else math.inf)


@contextmanager
def _use_evaluation_mode(policy: Any) -> Iterator[None]:
    """Put a torch module `policy` in evaluation mode, and restore its submodules' modes on exit."""
    torch = sys.modules.get("torch")
    if not (torch and isinstance(policy, torch.nn.Module)):
        yield
        return
    training_modes = {module: module.training for module in policy.modules()}
    policy.eval()
    try:
        yield
    finally:
        for module, is_training in training_modes.items():
            module.training = is_training
