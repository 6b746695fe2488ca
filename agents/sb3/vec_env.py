"""An adapter from chipplace's Gymnasium vector environments to Stable-Baselines3's VecEnv."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from chipplace_env.core.errors import ChipplaceError, check_choice
from chipplace_env.core.geometry import Array
from chipplace_env.envs.refine import MacroRefineVectorEnv
from chipplace_env.envs.vector import MacroPlaceVectorEnv

from .environment_view import SHARED_ATTRIBUTES, PlaceEnvView, RefineEnvView, split_info

# The vector environment's class and its sub-environments' view class, by environment id.
_ENV_CLASSES = {
    "MacroPlace-v0": (MacroPlaceVectorEnv, PlaceEnvView),
    "MacroRefine-v0": (MacroRefineVectorEnv, RefineEnvView),
}


def make_sb3_vec_env(
    design: Any = "tutorial",
    num_envs: int = 16,
    seed: int | None = None,
    *,
    env_id: str = "MacroPlace-v0",
    **options: Any,
) -> VecMonitor:
    """Return a natively batched VecEnv, wrapped in a VecMonitor that logs its episodes.

    Args:
        design: as for `gym.make`.
        num_envs: the number of sub-environments.
        seed: the seed of the first reset. Sub-environment `i` gets `seed + i`.
        env_id: "MacroPlace-v0" or "MacroRefine-v0".
        **options: further arguments of `gym.make`.
    """
    env = VecMonitor(PlacementVecEnv(design, num_envs, env_id, **options))
    env.seed(seed)
    return env


class PlacementVecEnv(VecEnv):
    """A VecEnv whose sub-environments step as one batch.

    `design`, `num_envs`, `env_id` and `options` are the arguments of `make_sb3_vec_env`.

    Attributes:
        vector_env: the Gymnasium vector environment.
        envs: a view of each sub-environment, for `get_attr`, `set_attr` and `env_method`.
    """

    def __init__(self, design: Any, num_envs: int, env_id: str, **options: Any) -> None:
        check_choice("env_id", env_id, _ENV_CLASSES)
        vector_class, view_class = _ENV_CLASSES[env_id]
        envs = vector_class(num_envs, design, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        self.vector_env = envs
        envs.spec = replace(gym.spec(env_id), kwargs={"design": design, **options})
        self.envs = [view_class(envs, index) for index in range(envs.num_envs)]
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> dict[str, Array]:
        """Reset all sub-environments with the pending seeds and options; return the observation."""
        names = {name for env_options in self._options for name in env_options}
        options = {name: [env_options.get(name) for env_options in self._options] for name in names}
        observation, info = self.vector_env.reset(seed=self._seeds, options=options)
        for view, seed in zip(self.envs, self._seeds, strict=True):
            gym.Env.reset(view, seed=seed)  # This only seeds its `np_random`.
        self._reset_seeds()
        self._reset_options()
        self.reset_infos = split_info(info)
        return observation

    def step_async(self, actions: Array) -> None:
        """Store the (num_envs,) `actions` for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Step all sub-environments, and reset those whose episode ends."""
        observation, rewards, dones, _, info = self.vector_env.step(self._actions)
        infos = split_info(info)
        if dones.any():
            final_infos = split_info(info["final_info"])
            for index in np.flatnonzero(dones):
                self.reset_infos[index] = infos[index]
                infos[index] = final_infos[index]
                infos[index]["terminal_observation"] = info["final_obs"][index]
        for env_info in infos:
            env_info["TimeLimit.truncated"] = False
        return observation, rewards.astype(np.float32), dones, infos

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        """Return the attribute `attr_name` of the sub-environments at `indices`."""
        return [getattr(self.envs[index], attr_name) for index in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set `attr_name` to `value` at `indices`, which must be all for a shared attribute."""
        targets: list[Any] = [self.envs[index] for index in self._get_indices(indices)]
        if attr_name in SHARED_ATTRIBUTES:
            if set(targets) != set(self.envs):
                raise ChipplaceError(
                    f"{attr_name} is shared by all sub-environments, so it cannot be set for "
                    f"indices={indices!r} only"
                )
            targets.append(self.vector_env)
        for target in targets:
            setattr(target, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call `method_name` with `args` and `kwargs` on the sub-environments at `indices`."""
        if method_name == "action_masks":  # It is called at every step, so compute the batch once.
            masks = self.vector_env.action_masks(*args, **kwargs)
            return [masks[index] for index in self._get_indices(indices)]
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gym.Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """Return False for each of `indices`: no sub-environment has any `wrapper_class`."""
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Array | None]:
        """Return each sub-environment's frame, or None for each if there is no render mode."""
        return self.vector_env.render() or [None] * self.num_envs

    def close(self) -> None:
        """Close the vector environment."""
        self.vector_env.close()
