"""A rollout buffer that stores observations compactly, so that large designs fit in memory."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableDictRolloutBuffer

from chipplace_env.core.geometry import Array

from ..networks.design_graph import get_placement_state
from ..networks.graph_cache import GraphCache
from ..rollouts.action_distribution import get_space_grid_shape, get_wire_vectors

PACKED_MASK_KEY = "packed_action_mask"  # of a stored observation: one bit per action
GRAPH_CACHE_KEY = "graph_cache"  # of a sampled observation: the cache that its `graph` indexes


class CompactRolloutBuffer(MaskableDictRolloutBuffer):
    """Stores each netlist once and masks as bits: 7 kB per step, where the base class uses 300 kB.

    A stored observation has `wire_x`, `wire_y`, `current`, the packed action mask, `board` (each
    macro's placed flag, x and y) and `graph` (the netlist's index in `graph_cache`).

    Args:
        buffer_size: the number of steps per sub-environment.
        observation_space: the environment's observation space.
        *args: the action space, which is ignored, then further arguments of the base class.
        **kwargs: further arguments of the base class.
    """

    def __init__(self, buffer_size: int, observation_space: spaces.Dict, *args: Any, **kwargs: Any):
        row_count, column_count, flip_count = get_space_grid_shape(observation_space)
        self.action_count = flip_count**2 * row_count * column_count
        macro_count, _ = observation_space["nodes"].shape or ()
        mask_bytes = math.ceil(self.action_count / 8)
        index_space = spaces.Box(0, np.iinfo(np.int32).max, (1,), np.int32)
        compact_spaces: dict[str, spaces.Space[Any]] = {
            "wire_x": spaces.Box(0, 1, (flip_count, column_count)),
            "wire_y": spaces.Box(0, 1, (flip_count, row_count)),
            "board": spaces.Box(0, 1, (macro_count, 3)),
            PACKED_MASK_KEY: spaces.Box(0, 255, (mask_bytes,), np.uint8),
            "current": index_space,
            "graph": index_space,
        }
        # With a single action, the base class's float32 masks take almost no memory.
        action_space = spaces.Discrete(1)
        super().__init__(
            buffer_size, spaces.Dict(compact_spaces), action_space, *args[1:], **kwargs
        )

    def reset(self) -> None:
        """Clear the buffer and its graph cache."""
        self.graph_cache = GraphCache()
        super().reset()

    def add(self, *args: Any, action_masks: Array | None = None, **kwargs: Any) -> None:
        """Store one step of every sub-environment.

        Args:
            *args: the batched observation, then further arguments of the base class's `add`.
            action_masks: (envs, actions), or None if every action is legal.
            **kwargs: further arguments of the base class's `add`.
        """
        observation = args[0]
        if action_masks is None:
            action_masks = np.ones((self.n_envs, self.action_count), bool)
        wire_x, wire_y = get_wire_vectors(observation)
        compact_observation = {
            "wire_x": wire_x,
            "wire_y": wire_y,
            "current": observation["current"],
            "graph": self.graph_cache.register_graphs(observation)[:, None],
            "board": get_placement_state(observation),
            PACKED_MASK_KEY: np.packbits(action_masks, axis=1),
        }
        super().add(compact_observation, *args[1:], **kwargs)

    def _get_samples(self, batch_inds: Array, env: Any = None) -> Any:
        """Return the minibatch at `batch_inds`, with the graph cache. `env` is ignored.

        Its `action_masks` are placeholders: PlacementPolicy reads the packed masks instead.
        """
        samples = super()._get_samples(batch_inds)
        observations: dict[str, Any] = samples.observations
        observations[GRAPH_CACHE_KEY] = self.graph_cache
        return samples
