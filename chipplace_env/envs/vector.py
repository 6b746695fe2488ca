"""MacroPlace-v0 as a natively batched Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ..core.design import Placement
from ..core.errors import ChipplaceError, check_count
from ..core.geometry import Array, make_read_only_array
from ..problem.order import ORDER_RULES
from .array_conversion import register_array_conversions
from .engine.infos import InfoBuilder
from .engine.placement_engine import Observation, PlacementEngine, check_reset_options
from .engine.snapshot import Snapshot, create_snapshot, restore_snapshot
from .engine.state import RUNNING, UNSTARTED
from .rendering import METADATA, Renderer


class MacroPlaceVectorEnv(VectorEnv[Observation, Array, Array]):
    """A batch of MacroPlaceEnv episodes, equivalent to a SyncVectorEnv in every autoreset mode.

    Its arrays are those of MacroPlaceEnv, with a leading axis of length `num_envs`.

    Args:
        num_envs: the number of sub-environments.
        design: as for MacroPlaceEnv.
        render_mode: as for MacroPlaceEnv.
        autoreset_mode: a Gymnasium AutoresetMode, or its string value.
        disable_env_checker: accepted for compatibility with `gym.make`, and ignored.
        **options: as for MacroPlaceEnv.
    """

    metadata = METADATA
    engine_class = PlacementEngine

    def __init__(
        self,
        num_envs: int = 1,
        design: Any = "tutorial",
        *,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        disable_env_checker: bool | None = None,
        **options: Any,
    ) -> None:
        register_array_conversions()
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**METADATA, "autoreset_mode": self.autoreset_mode}
        self.engine = self.engine_class(num_envs, design, **options)
        self.num_envs = self.engine.env_count
        self.single_observation_space = self.engine.observation_space
        self.single_action_space = gym.spaces.Discrete(self.engine.design_source.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._rngs: dict[int, np.random.Generator] = {}
        self._has_started = False
        self._info_builder = InfoBuilder(self.engine)
        self._nonterminal_info: dict[str, Array] = {}  # A cache. It is empty when invalid.

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | Array | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Start new episodes, and return the batched observation and `info`.

        Args:
            seed: an integer, which seeds sub-environment i with `seed + i`, or one seed for each.
            options: `reset_mask`, a (envs,) bool array that selects the sub-environments to reset,
                and the options of a single environment. Each of those is one value for all, or a
                list of one value per sub-environment.
        """
        engine = self.engine
        options = options or {}
        check_reset_options(options, (*engine.reset_options, "reset_mask"))
        reset_mask = self._parse_reset_mask(options)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(int(seed), int(seed) + self.num_envs)
        if seed is not None and np.array(seed).shape != (self.num_envs,):
            raise ChipplaceError(
                f"seed must be one integer or a list of {self.num_envs}, got {seed!r:.80}"
            )
        groups_by_option = {
            name: _group_option_values(name, options.get(name), reset_mask)
            for name in engine.reset_options
        }
        if seed is not None:
            self._seed_envs(seed, reset_mask)
        designs_by_env = {
            env_index: design
            for env_indices, design in groups_by_option.pop("design")
            for env_index in env_indices.tolist()
        }
        if engine.has_multiple_designs or designs_by_env:
            self._select_designs(reset_mask, designs_by_env)
        engine.state.status[reset_mask] = UNSTARTED
        for name, groups in groups_by_option.items():
            for env_indices, value in groups:
                engine.apply_reset_option(env_indices, name, value)
        observation, mask, _ = engine.advance_episodes(only_unstarted=True)
        self._has_started = True
        return observation, _mask_info(self._build_info(mask), reset_mask)

    def _parse_reset_mask(self, options: dict[str, Any]) -> Array:
        """Return the validated (envs,) bool `reset_mask` in `options`, by default all True."""
        reset_mask = np.array(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if (
            reset_mask.shape != (self.num_envs,)
            or reset_mask.dtype != bool
            or not (self._has_started or reset_mask.all())
        ):
            raise ChipplaceError(
                f"reset_mask must be {self.num_envs} booleans, all True at the first reset; "
                f"got {reset_mask!r:.80}"
            )
        return reset_mask

    def _seed_envs(self, seeds: Sequence[int | None] | Array, reset_mask: Array) -> None:
        """Validate all `seeds`, and apply those in `reset_mask` that are not None."""
        for env_index, seed in enumerate(seeds):
            if seed is not None:
                env_seed = check_count("seed", seed, minimum=0)
                if reset_mask[env_index] and self.engine.is_stochastic:
                    self._rngs[env_index] = seeding.np_random(env_seed)[0]
                    self.engine.seed_episode(env_index, self._rngs[env_index])

    def _select_designs(
        self, env_mask: Array, designs_by_env: dict[int, Any] | None = None
    ) -> None:
        """Select a design for each index in `env_mask`, from `designs_by_env` or else at random."""
        for env_index in np.flatnonzero(env_mask).tolist():
            if env_index not in self._rngs:
                self._rngs[env_index] = seeding.np_random()[0]
            design = designs_by_env.get(env_index) if designs_by_env else None
            self.engine.select_design(env_index, self._rngs[env_index], design)
            self._nonterminal_info = {}

    def _build_info(self, mask: Array) -> dict[str, Any]:
        """Return the batched nonterminal `info`, including the (envs, actions) `mask`.

        The arrays that steps do not change are shared between calls, so they are read-only.
        """
        if not self._nonterminal_info:
            infos = self._info_builder.build_nonterminal_infos()
            for key in (*infos[0], "action_mask"):
                self._nonterminal_info["_" + key] = make_read_only_array(
                    np.ones(self.num_envs), bool
                )
            for key, value in infos[0].items():
                dtype = object if isinstance(value, str) else type(value)
                self._nonterminal_info[key] = make_read_only_array(
                    [info[key] for info in infos], dtype
                )
        illegal_counts = self.engine.state.illegal_action_count.copy()
        return {**self._nonterminal_info, "action_mask": mask, "illegal_actions": illegal_counts}

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        """Step all sub-environments with the (envs,) integer `actions`.

        Returns:
            The observations; the (envs,) float64 rewards, in the objective's units times
                `reward_scale`; the (envs,) bool arrays `terminated` and `truncated`; and `info`.
        """
        engine = self.engine
        env_count = self.num_envs
        actions = np.asarray(actions)
        if actions.shape != (env_count,) or actions.dtype.kind not in "iu":
            raise ChipplaceError(f"actions must be {env_count} integers, got {actions!r:.80}")
        is_autoreset_disabled = self.autoreset_mode == AutoresetMode.DISABLED
        # RUNNING is the only status that is 0.
        if not self._has_started or (is_autoreset_disabled and engine.state.status.any()):
            raise ResetNeeded("an episode is not running: call reset() before step()")
        engine.actions[:] = actions
        if engine.has_multiple_designs:
            self._select_designs(engine.state.status != RUNNING)
        observation, mask, terminated_count = engine.advance_episodes()
        rewards = engine.compute_step_rewards()
        terminated = engine.state.status != RUNNING
        info = self._build_info(mask)
        if terminated_count:
            env_indices = np.flatnonzero(terminated)
            rewards[env_indices], metrics = self._info_builder.evaluate_terminal_step(env_indices)
            for key, values in metrics.items():
                info[key] = info[key].copy()
                info[key][env_indices] = values
            if self.autoreset_mode == AutoresetMode.SAME_STEP:
                observation, info = self._reset_terminated(terminated, observation, info)
        if self.render_mode == "human":
            self.render()
        return observation, rewards, terminated, np.zeros(env_count, bool), info

    def _reset_terminated(
        self, terminated: Array, final_observation: Observation, final_info: dict[str, Any]
    ) -> tuple[Observation, dict[str, Any]]:
        """Reset the `terminated` episodes for same-step autoreset.

        Returns:
            The new observation and `info`. That `info` includes `final_observation` and
            `final_info` for the terminated episodes, under Gymnasium's keys.
        """
        final_obs = np.full(self.num_envs, None, object)
        for env_index in np.flatnonzero(terminated):
            final_obs[env_index] = {
                key: batch[env_index] for key, batch in final_observation.items()
            }
        if self.engine.has_multiple_designs:
            self._select_designs(terminated)
        self.engine.state.status[terminated] = UNSTARTED
        observation, mask, _ = self.engine.advance_episodes(only_unstarted=True)
        info = self._build_info(mask)
        info.update(
            final_obs=final_obs, _final_obs=terminated.copy(), _final_info=terminated.copy()
        )
        return observation, {**info, "final_info": _mask_info(final_info, terminated)}

    def action_masks(self) -> Array:
        """Return the (envs, actions) bool masks of legal actions."""
        return self.engine.compute_action_masks()

    def get_state(self) -> Snapshot:
        """Return a snapshot of all episodes. Index it with an array to select or reorder them."""
        return create_snapshot(self.engine)

    def set_state(self, state: Snapshot) -> None:
        """Restore all episodes from the snapshot `state`.

        It has either `num_envs` episodes or one, as from a single environment, which is broadcast.
        """
        restore_snapshot(self.engine, state)
        self._has_started = True
        if self.engine.has_multiple_designs:
            self._nonterminal_info = {}

    def observe(self) -> Observation:
        """Return the current observations without stepping, for example after `set_state`."""
        return self.engine.get_observation()

    def placement(self, env: int) -> Placement:
        """Return the current placement of the sub-environment with index `env`.

        For a terminated episode, call this before the next step, which resets it.
        """
        return self.engine.get_placement(env)

    def render(self) -> tuple[Any, ...] | None:
        """Return one frame per sub-environment. Mode "human" displays only the first instead."""
        if self.render_mode in (None, "human"):
            return self._renderer.render_episode(self.engine, 0)
        return tuple(
            self._renderer.render_episode(self.engine, env_index)
            for env_index in range(self.num_envs)
        )

    def close_extras(self, **kwargs: Any) -> None:
        """Close the window of render mode "human". `close` calls this; `kwargs` is ignored."""
        self._renderer.close()


def _mask_info(info: dict[str, Any], env_mask: Array) -> dict[str, Any]:
    """Return `info` with 0 or None outside the (envs,) bool `env_mask`, as Gymnasium does."""
    if env_mask.all():
        return info
    masked_info = {}
    for key, values in info.items():
        masked_info[key] = np.full_like(values, None if values.dtype == object else 0)
        masked_info[key][env_mask] = values[env_mask]
    return masked_info


def _group_option_values(name: str, value: Any, reset_mask: Array) -> list[tuple[Array, Any]]:
    """Split the reset option `name` into (environment indices, value) pairs.

    `value` is one value for all, or a list with one per sub-environment. Values that are None and
    indices outside `reset_mask` are omitted.
    """
    env_indices = np.flatnonzero(reset_mask)
    is_per_env = isinstance(value, list | tuple) or np.ndim(value) > 0
    if is_per_env and name == "order":  # A single order is also a list, but of macros.
        is_per_env = all(
            item in ORDER_RULES if isinstance(item, str) else not np.isscalar(item)
            for item in value
        )
    if not is_per_env:
        return [] if value is None else [(env_indices, value)]
    if len(value) != len(reset_mask):
        raise ChipplaceError(
            f"the reset option {name!r} must be one value or a list of {len(reset_mask)}, "
            f"got a list of {len(value)}"
        )
    return [
        (np.array([env_index]), value[env_index])
        for env_index in env_indices.tolist()
        if value[env_index] is not None
    ]
