"""The keys of the observation space, with their shapes, bounds and dtypes."""

from typing import Any, NamedTuple

import numpy as np

from ...core.errors import ChipplaceError, check_choice
from .design_source import DesignSource
from .features import FLIP_FEATURES, NODE_FEATURES
from .netlist_observation import DENSITY_MAP_SIZE, PinObservation, build_pin_observation

DEFAULT_OBSERVATION_KEYS = (
    "action_mask",
    "current",
    "edge_index",
    "edge_weight",
    "grid",
    "node_mask",
    "nodes",
)


class BoxSpec(NamedTuple):
    """The positional arguments of `gymnasium.spaces.Box`."""

    low: int
    high: int
    shape: tuple[int, ...]
    dtype: Any = np.float32


def build_observation_spec(source: DesignSource, observe: Any) -> dict[str, BoxSpec]:
    """Return a BoxSpec for each key in `observe`, in sorted order, sized for `source`."""
    if not isinstance(observe, list | tuple | set) or not observe:
        raise ChipplaceError(
            f"observe must be a non-empty list of observation keys, got {observe!r:.80}"
        )
    pin_count = 1
    if any(key in observe for key in PinObservation._fields):
        if source.sampler:
            raise ChipplaceError(
                f"observe cannot include {', '.join(PinObservation._fields)} "
                "with a design sampler, "
                "because the maximum pin count is unknown"
            )
        pin_count = max(
            len(build_pin_observation(problem).pin_offset) for problem in source.problems
        )
    row_count, column_count = source.grid_shape
    macro_count = source.max_macro_count
    edge_count = source.max_edge_count
    max_macro_index = max(macro_count - 1, 1)
    has_flips = source.flips_per_axis > 1
    flip_axis = (2,) if has_flips else ()
    feature_names = NODE_FEATURES + FLIP_FEATURES if has_flips else NODE_FEATURES
    specs = {
        "action_mask": BoxSpec(0, 1, (source.action_count,), np.int8),
        "current": BoxSpec(0, max_macro_index, (1,), np.int32),
        "edge_index": BoxSpec(0, max_macro_index, (2, edge_count), np.int32),
        "edge_weight": BoxSpec(0, 1, (edge_count,)),
        "fine_sketch": BoxSpec(0, 1, (macro_count, 2)),
        "grid": BoxSpec(0, 1, (1 + source.flips_per_axis**2, row_count, column_count)),
        "node_mask": BoxSpec(0, 1, (macro_count,), np.int8),
        "nodes": BoxSpec(0, 1, (macro_count, len(feature_names))),
        "pin_index": BoxSpec(-1, max(pin_count, max_macro_index), (2, pin_count), np.int32),
        "pin_offset": BoxSpec(-1, 1, (pin_count, 2)),
        "pin_weight": BoxSpec(0, 1, (pin_count, 2)),
        "room": BoxSpec(0, 1, (2, DENSITY_MAP_SIZE, DENSITY_MAP_SIZE)),
        "wire_x": BoxSpec(0, 1, (*flip_axis, column_count)),
        "wire_y": BoxSpec(0, 1, (*flip_axis, row_count)),
    }
    for key in observe:
        check_choice("each key in observe", key, specs)
    return {key: specs[key] for key in sorted(set(observe))}
