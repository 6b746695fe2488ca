"""The render modes. No graphics library is imported until a frame is drawn."""

import string
from typing import Any

import numpy as np

from ..core.errors import check_choice
from ..core.geometry import Array
from ..viz.frames import render_frame
from .engine.placement_engine import PlacementEngine

METADATA: dict[str, Any] = {"render_modes": ["rgb_array", "ansi", "human"], "render_fps": 8}
_MACRO_SYMBOLS = string.ascii_uppercase + string.ascii_lowercase + string.digits


def _render_text(engine: PlacementEngine, env_index: int) -> str:
    """Return the grid of episode `env_index` of `engine` as text, with row 0 at the bottom.

    A macro is a letter or a digit, a blocked cell is `#`, and a free cell is `.`.
    """
    problem = engine.get_problem(env_index)
    corners = engine.state.corner[env_index]
    cells = np.where(engine.arrays.free_run_lengths[engine.state.slot[env_index]] > 0, ".", "#")
    for macro in np.flatnonzero(corners[:, 0] >= 0):
        col, row = corners[macro]
        width, height = problem.grid.footprints[macro]
        cells[row : row + height, col : col + width] = _MACRO_SYMBOLS[macro % len(_MACRO_SYMBOLS)]
    return "".join("".join(line) + "\n" for line in cells[::-1])


class Renderer:
    """Renders episodes in the Gymnasium render mode `mode`, or not at all if it is None."""

    def __init__(self, mode: str | None) -> None:
        if mode is not None:
            check_choice("render_mode", mode, METADATA["render_modes"])
        self.mode = mode
        self._axes_image: Any = None

    def render_episode(self, engine: PlacementEngine, env_index: int) -> Any:
        """Render episode `env_index` of `engine`. Return a string, an image or None, by mode."""
        if self.mode is None:
            return None
        if self.mode == "ansi":
            return _render_text(engine, env_index)
        image = render_frame(engine.get_clustered_placement(env_index))
        return image if self.mode == "rgb_array" else self._show_image(image)

    def _show_image(self, image: Array) -> None:
        """Display the (height, width, 3) `image` in a matplotlib window, opening one if needed."""
        from matplotlib import pyplot

        if self._axes_image is None:
            axes = pyplot.figure("MacroPlace-v0").add_axes((0, 0, 1, 1))
            axes.set_axis_off()
            self._axes_image = axes.imshow(image)
        self._axes_image.set_data(image)
        if self._axes_image.figure.canvas.required_interactive_framework:
            pyplot.pause(1 / METADATA["render_fps"])

    def close(self) -> None:
        """Close the window, if it is open."""
        if self._axes_image is not None:
            from matplotlib import pyplot

            pyplot.close(self._axes_image.figure)
            self._axes_image = None

    def __getstate__(self) -> dict[str, Any]:
        return {"mode": self.mode, "_axes_image": None}
