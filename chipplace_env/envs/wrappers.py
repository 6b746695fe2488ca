"""Wrappers that convert a single environment's observation to other RL libraries' formats."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from gymnasium.utils import RecordConstructorArgs

from ..core.errors import ChipplaceError, check_type
from ..core.geometry import Array
from .engine.placement_engine import Observation


class _FlatteningWrapper(gym.Wrapper[Any, Any, Observation, Any], RecordConstructorArgs):
    """Flattens the observation of `env` into one float32 feature vector, scaled to [0, 1].

    It concatenates all keys except `action_mask`, in sorted order. Subclasses add the mask.
    """

    def __init__(self, env: gym.Env[Observation, Any]) -> None:
        RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        check_type("env.observation_space", env.observation_space, spaces.Dict)
        boxes: dict[str, Any] = dict(env.observation_space)  # type: ignore[call-overload]
        self._feature_keys = sorted(boxes.keys() - {"action_mask"})
        if not self._feature_keys:
            raise ChipplaceError(
                f"{type(self).__name__} needs an observation key other than 'action_mask', "
                f"but env has observe={list(boxes)}"
            )
        self._low = self._concatenate_features({key: box.low for key, box in boxes.items()})
        high = self._concatenate_features({key: box.high for key, box in boxes.items()})
        self._scale = 1 / (high - self._low)
        self._feature_space = spaces.Box(0, 1, self._scale.shape, np.float32)
        self._action_count = int(env.action_space.n)  # type: ignore[attr-defined]

    def _concatenate_features(self, observation: Observation) -> Array:
        """Return the feature keys of `observation` as one unscaled float32 vector."""
        arrays = [observation[key].ravel() for key in self._feature_keys]
        return np.concatenate(arrays, dtype=np.float32)

    def _format_observation(self, features: Array, mask: Array) -> Any:
        """Combine the scaled `features` and the int8 action `mask` into an observation."""
        raise NotImplementedError

    def _convert_observation(self, observation: Observation, info: dict[str, Any]) -> Any:
        """Convert the wrapped environment's `observation`, taking the mask from `info`."""
        features = (self._concatenate_features(observation) - self._low) * self._scale
        return self._format_observation(np.minimum(features, 1), info["action_mask"])

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        """Reset the wrapped environment with `kwargs`, and convert its observation."""
        observation, info = self.env.reset(**kwargs)
        return self._convert_observation(observation, info), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        """Step the wrapped environment with `action`, and convert its observation."""
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self._convert_observation(observation, info), reward, terminated, truncated, info


class FlatObservation(_FlatteningWrapper):
    """Convert the observation of `env` to one (features + actions,) float32 vector, for CleanRL.

    Its values are from 0 to 1, and it ends with the action mask.
    """

    def __init__(self, env: gym.Env[Observation, Any]) -> None:
        super().__init__(env)
        vector_length = len(self._scale) + self._action_count
        self.observation_space = spaces.Box(0, 1, (vector_length,), np.float32)

    def _format_observation(self, features: Array, mask: Array) -> Array:
        """Concatenate `features` and `mask`."""
        return np.concatenate([features, mask], dtype=np.float32)


class _MaskedDictWrapper(_FlatteningWrapper):
    """Converts the observation of `env` to a dict of the feature vector and the action mask.

    Attributes:
        output_keys: the keys of the features and of the mask.
        mask_dtype: the dtype of the mask.
    """

    output_keys: tuple[str, str]
    mask_dtype: Any

    def __init__(self, env: gym.Env[Observation, Any]) -> None:
        super().__init__(env)
        subspaces = self._feature_space, spaces.Box(0, 1, (self._action_count,), self.mask_dtype)
        self.observation_space = spaces.Dict(dict(zip(self.output_keys, subspaces, strict=True)))

    def _format_observation(self, features: Array, mask: Array) -> dict[str, Array]:
        """Return `features` and `mask` under `output_keys`."""
        # These libraries also build an action distribution for the terminal observation, which
        # fails on an all-zero mask. No action is taken there, so the mask allows all of them.
        if not mask.any():
            mask = np.ones_like(mask)
        return dict(zip(self.output_keys, (features, mask.astype(self.mask_dtype)), strict=True))


class RLlibObservation(_MaskedDictWrapper):
    """Convert the observation of `env` to RLlib's format.

    `observations` is (features,) float32 from 0 to 1, and `action_mask` is (actions,) float32.
    """

    output_keys = ("observations", "action_mask")
    mask_dtype = np.float32


class TianshouObservation(_MaskedDictWrapper):
    """Convert the observation of `env` to Tianshou's format.

    `obs` is (features,) float32 from 0 to 1, and `mask` is (actions,) bool.
    """

    output_keys = ("obs", "mask")
    mask_dtype = np.bool_


class TorchRLObservation(_MaskedDictWrapper):
    """Convert the observation of `env` to TorchRL's format.

    `observation` is (features,) float32 from 0 to 1, and `action_mask` is (actions,) bool.
    """

    output_keys = ("observation", "action_mask")
    mask_dtype = np.bool_
