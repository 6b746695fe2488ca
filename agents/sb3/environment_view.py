"""One sub-environment of a vector environment, with the attributes of a single environment."""

from typing import Any

import gymnasium as gym
import numpy as np

from chipplace_env.core.design import Placement
from chipplace_env.core.errors import ChipplaceError
from chipplace_env.core.geometry import Array
from chipplace_env.envs.engine.placement_engine import Observation
from chipplace_env.envs.engine.snapshot import Snapshot, replace_episode
from chipplace_env.envs.refine import MacroRefineVectorEnv
from chipplace_env.envs.rendering import METADATA
from chipplace_env.envs.vector import MacroPlaceVectorEnv
from chipplace_env.problem.problem import Problem

SHARED_ATTRIBUTES = ("engine", "render_mode")  # These cannot differ between sub-environments.
_AUTORESET_KEYS = ("final_info", "final_obs")  # of `info`; they describe the episodes that ended


class PlaceEnvView(gym.Env[Observation, Any]):
    """Sub-environment `index` of `envs`. Its methods are those of MacroPlaceEnv, except `step`."""

    metadata = METADATA

    def __init__(self, envs: MacroPlaceVectorEnv, index: int) -> None:
        self._envs = envs
        self._index = index
        self.engine = envs.engine
        self.render_mode = envs.render_mode
        self.observation_space = envs.single_observation_space
        self.action_space = envs.single_action_space
        self.spec = envs.spec

    @property
    def problem(self) -> Problem:
        """The Problem of the current episode."""
        return self.engine.get_problem(self._index)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Reset only this sub-environment, with the `seed` and `options` of MacroPlaceEnv."""
        super().reset(seed=seed)
        env_count = self._envs.num_envs
        batched_options: dict[str, Any] = {
            name: [value] * env_count for name, value in (options or {}).items()
        }
        batched_options["reset_mask"] = np.arange(env_count) == self._index
        observation, info = self._envs.reset(seed=[seed] * env_count, options=batched_options)
        return self._select_row(observation), split_info(info)[self._index]

    def step(self, action: Any) -> Any:
        """Raise ChipplaceError for any `action`, since all sub-environments step together."""
        raise ChipplaceError("sub-environments cannot step separately: call the VecEnv's step")

    def action_masks(self) -> Array:
        """Return the (actions,) mask of legal actions."""
        return self._envs.action_masks()[self._index]

    def get_state(self) -> Snapshot:
        """Return a snapshot of this sub-environment's episode."""
        return self._envs.get_state()[self._index]

    def set_state(self, state: Snapshot) -> None:
        """Restore the snapshot `state`, leaving the other sub-environments unchanged."""
        self._envs.set_state(replace_episode(self.engine, self._index, state))

    def observe(self) -> Observation:
        """Return the current observation."""
        return self._select_row(self._envs.observe())

    def placement(self) -> Placement:
        """Return the current episode's placement."""
        return self._envs.placement(self._index)

    def render(self) -> Any:
        """Return this sub-environment's frame, or None if there is no render mode."""
        frames = self._envs.render()
        return frames and frames[self._index]

    def _select_row(self, observation: Observation) -> Observation:
        """Return this sub-environment's row of each array in the batched `observation`."""
        return {key: rows[self._index] for key, rows in observation.items()}


class RefineEnvView(PlaceEnvView):
    """A PlaceEnvView with the additional method of MacroRefineEnv."""

    _envs: MacroRefineVectorEnv

    def staying_action(self) -> int:
        """Return the no-op action, which leaves the current macro in its position."""
        return int(self._envs.staying_actions()[self._index])


def split_info(info: dict[str, Any]) -> list[dict[str, Any]]:
    """Convert a vector environment's `info` into one dict per sub-environment."""
    keys = [key for key in info if not key.startswith("_") and key not in _AUTORESET_KEYS]
    columns = [info[key] if key == "action_mask" else info[key].tolist() for key in keys]
    return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]
