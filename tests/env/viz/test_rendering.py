"""The ansi, rgb_array and human render modes, video recording, and matplotlib figures."""

import gymnasium as gym
import numpy as np
import pytest

import chipplace_env as cp
from support import reference_implementation


@pytest.fixture
def design():
    return cp.make_design((3, 2), [(1, 1)] * 2, blockages=[(2, 1, 3, 2)])


def test_ansi_render_shows_macros_and_blockages(design):
    env = gym.make("chipplace_env:MacroPlace-v0", design=design, order=[1, 0], render_mode="ansi")
    env.reset()
    env.step(1)
    assert env.render() == "..#\n.B.\n"


def test_rgb_array_render_produces_frames_video_and_png(tmp_path, design):
    env = gym.make("chipplace_env:MacroPlace-v0", design=design, render_mode="rgb_array")
    env.reset()
    empty_frame = env.render()
    env.step(0)
    rows, columns = np.nonzero((env.render() != empty_frame).any(axis=2))
    assert empty_frame.shape == (512, 512, 3)
    assert rows.min() > 250
    assert columns.max() < 180

    recorder = gym.wrappers.RecordVideo(env, str(tmp_path / "video"), disable_logger=True)
    reference_implementation.run_random_episode(recorder)
    recorder.close()
    assert next(tmp_path.glob("video/*.mp4")).stat().st_size > 1000
    for drawable in (design, env.unwrapped.placement()):
        assert drawable._repr_png_().startswith(b"\x89PNG")


def test_human_rendering_updates_one_window():
    from matplotlib import pyplot

    env = gym.make("chipplace_env:MacroPlace-v0", render_mode="human")
    env.reset()
    (image,) = pyplot.figure("MacroPlace-v0").axes[0].images
    empty_frame = image.get_array().copy()
    env.step(0)
    assert (image.get_array() != empty_frame).any()
    env.close()
    assert not pyplot.fignum_exists("MacroPlace-v0")


def test_placement_figure_draws_macros_at_their_positions():
    design = cp.make_design((20, 10), [(4, 2), (3, 5)])
    placement = cp.Placement(design, [(2, 1), (12.5, 6.5)], [0, 4])
    (axes,) = cp.plots.placement_figure(placement).axes
    drawn_boxes = [
        path.get_extents().extents.tolist()
        for collection in axes.collections
        for path in collection.get_paths()
    ]
    assert [0, 0, 4, 2] in drawn_boxes
    assert [10, 5, 15, 8] in drawn_boxes
