"""MacroPlace-v0 as a single Gymnasium environment."""

import operator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.error import ResetNeeded

from ..core.design import Placement
from ..core.errors import ChipplaceError
from ..core.geometry import Array
from ..problem.problem import Problem
from .array_conversion import register_array_conversions
from .engine.infos import InfoBuilder
from .engine.placement_engine import Observation, PlacementEngine, check_reset_options
from .engine.snapshot import Snapshot, create_snapshot, restore_snapshot
from .engine.state import RUNNING, UNSTARTED
from .rendering import METADATA, Renderer

_ENV_INDICES = np.zeros(1, int)  # The engine is a batch of one episode.


def _unbatch_observation(observation: Observation) -> Observation:
    """Remove the batch axis, of length 1, from each array in `observation`."""
    return {key: batch[0] for key, batch in observation.items()}


class MacroPlaceEnv(gym.Env[Observation, Any]):
    """Place one macro per step on a masked grid. The return is minus the final placement's cost.

    Action `row * cols + col` puts the current macro's lower-left corner on that cell. With N macros
    and E edges, the default observation is a dict of:

    - `grid`: (2, rows, cols) float32 occupancy and wire map, from 0 to 1
    - `nodes`: (N, 16) float32 node features, from 0 to 1, and `node_mask`: (N,) int8
    - `edge_index`: (2, E) int32, and `edge_weight`: (E,) float32
    - `current`: (1,) int32 index of the macro to place
    - `action_mask`: (actions,) int8

    The manual's page on environments lists the other keys and the values of every option.

    Args:
        design: a name, a path, a Design or a Problem; or a suite name, a list or a sampler of them.
        render_mode: None, "rgb_array", "ansi" or "human".
        **options: `reward`, `reward_scale`, `on_illegal`, `observe`, `max_macros`, and the
            arguments of Problem.
    """

    metadata = METADATA
    engine_class = PlacementEngine

    def __init__(
        self, design: Any = "tutorial", *, render_mode: str | None = None, **options: Any
    ) -> None:
        register_array_conversions()
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode)
        self.engine = self.engine_class(1, design, **options)
        self.observation_space = self.engine.observation_space
        self.action_space = gym.spaces.Discrete(self.engine.design_source.action_count)
        self._info_builder = InfoBuilder(self.engine)
        (self._nonterminal_info,) = self._info_builder.build_nonterminal_infos()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a new episode, and return its first observation and `info`.

        Args:
            seed: the seed of the environment's random generator.
            options: settings for this episode only: `design`, an index or a name in the design
                list, and `order`, the placement order.
        """
        super().reset(seed=seed)
        engine = self.engine
        options = options or {}
        if options:
            check_reset_options(options, engine.reset_options)
        if seed is not None:
            engine.seed_episode(0, self.np_random)
        if engine.has_multiple_designs or options:
            engine.select_design(0, self.np_random, options.get("design"))
            (self._nonterminal_info,) = self._info_builder.build_nonterminal_infos()
            for name in engine.reset_options[1:]:  # All except "design".
                if options.get(name) is not None:
                    engine.apply_reset_option(_ENV_INDICES, name, options[name])
        engine.state.status[0] = UNSTARTED
        observation, mask, _ = engine.advance_episodes(only_unstarted=True)
        if self.render_mode == "human":
            self.render()
        return _unbatch_observation(observation), self._build_info(mask)

    def _build_info(self, mask: Array) -> dict[str, Any]:
        """Return a new nonterminal `info` that includes the (1, actions) `mask`."""
        info = self._nonterminal_info.copy()
        info["action_mask"] = mask[0]
        info["illegal_actions"] = self.engine.state.illegal_action_count.item()
        return info

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Place the current macro at the cell that the integer `action` encodes.

        Returns:
            The observation; the reward, in the objective's units times `reward_scale`;
                `terminated`; `truncated`, which is always False; and `info`.
        """
        engine = self.engine
        if engine.state.status[0] != RUNNING:
            raise ResetNeeded("no episode is running: call reset() before step()")
        try:
            engine.actions[0] = operator.index(action)
        except (TypeError, OverflowError):
            raise ChipplaceError(
                f"action must be an integer from 0 to {engine.design_source.action_count - 1}, "
                f"got {action!r}"
            ) from None
        observation, mask, terminated_count = engine.advance_episodes()
        terminated = terminated_count > 0
        info = self._build_info(mask)
        if terminated:
            rewards, metrics = self._info_builder.evaluate_terminal_step(_ENV_INDICES)
            info.update((key, values.item()) for key, values in metrics.items())
            reward = rewards.item()
        else:
            reward = engine.compute_step_rewards().item() if engine.has_dense_reward else 0.0
        if self.render_mode == "human":
            self.render()
        return _unbatch_observation(observation), reward, terminated, False, info

    def action_masks(self) -> Array:
        """Return the (actions,) bool mask of legal actions. sb3-contrib calls this by name."""
        return self.engine.compute_action_masks()[0]

    def get_state(self) -> Snapshot:
        """Return a snapshot of the episode.

        It can be restored any number of times, in any environment with the same designs and rules.
        """
        return create_snapshot(self.engine)

    def set_state(self, state: Snapshot) -> None:
        """Restore the episode from `state`, a snapshot from `get_state`."""
        restore_snapshot(self.engine, state)
        if self.engine.has_multiple_designs:
            (self._nonterminal_info,) = self._info_builder.build_nonterminal_infos()

    def observe(self) -> Observation:
        """Return the current observation without stepping, for example after `set_state`."""
        return _unbatch_observation(self.engine.get_observation())

    @property
    def problem(self) -> Problem:
        """The design, grid, order and objective of the current episode."""
        return self.engine.get_problem(0)

    def placement(self) -> Placement:
        """Return the episode's current placement, in the design's coordinates.

        The standard cells of a flat design are placed only once all macros are.
        """
        return self.engine.get_placement(0)

    def render(self) -> Any:
        """Return a (512, 512, 3) uint8 image in mode "rgb_array", or a string in mode "ansi"."""
        return self._renderer.render_episode(self.engine, 0)

    def close(self) -> None:
        """Close the window of render mode "human", if it is open."""
        self._renderer.close()
