"""Steps per second with the default observation, as a ratio to CartPole-v1 in the same run.

Recorded legal actions are replayed, resets included. MacroRefine-v0 starts from its seeded
placements. The environments' timings are interleaved, and each rate is the best of forty (three on
the largest design). To time kernels compiled for AVX2, set NUMBA_CPU_NAME=haswell and
NUMBA_CPU_FEATURES="".
"""

import itertools
import time
import timeit
from functools import partial

import gymnasium as gym
import numpy as np
from common import print_row

import chipplace_env  # noqa: F401

REPLAY_COUNT = 5  # in `measure_steps_per_second`
SNAPSHOTS_PER_TIMING = 100
IBM01 = {"design": "ibm01-macros"}
# label, environment factory, step count, timing rounds, target ratio to CartPole-v1
WORKLOADS = [
    ("tutorial", gym.make, 4000, 40, 0.5),
    ("tutorial, 256 envs", partial(gym.make_vec, num_envs=256), 510, 40, 0.35),
    ("n100, 32 envs", partial(gym.make_vec, num_envs=32, design="n100"), 202, 40, ""),
    ("ibm01-macros, grid 144", partial(gym.make, **IBM01, grid=144), 2460, 40, 0.35),
    ("ibm01-macros, grid 224", partial(gym.make, **IBM01, grid=224), 2460, 40, 0.22),
    ("soc-5000, grid 512", partial(gym.make, design="soc-5000", grid=512), 5000, 3, ""),
]


def record_actions(env, step_count):
    """Step `env`, a single or vector environment, `step_count` times; return its legal actions."""
    rng = np.random.default_rng(0)
    actions = []
    _, info = env.reset(seed=0)
    for _ in range(step_count):
        if "action_mask" in info:
            mask = info["action_mask"]
            action = (mask * (1 + rng.random(mask.shape, np.float32))).argmax(axis=-1)
        else:
            action = env.action_space.sample()
        actions.append(action)
        *_, terminated, truncated, info = env.step(action)
        if isinstance(env, gym.Env) and (terminated or truncated):
            _, info = env.reset()
    return actions


def measure_step_rate(env, actions):
    """Replay `actions` in `env` once, and return the steps per second over all its episodes."""
    is_single_env = isinstance(env, gym.Env)
    start_time = time.perf_counter()
    env.reset(seed=0)
    for action in actions:
        _observation, _, terminated, truncated, _info = env.step(action)
        if is_single_env and (terminated or truncated):
            env.reset()
    return len(actions) * getattr(env, "num_envs", 1) / (time.perf_counter() - start_time)


def measure_best_step_rates(replays, round_count):
    """Return the best rate of each (env, actions) in `replays`, interleaved `round_count` times."""
    rates = [
        [measure_step_rate(env, actions) for env, actions in replays] for _ in range(round_count)
    ]
    return np.max(rates, axis=0)


def measure_steps_per_second(env, step_count):
    """Record `step_count` actions in `env`, and return the best rate of several replays."""
    actions = record_actions(env, step_count)
    return max(measure_step_rate(env, actions) for _ in range(REPLAY_COUNT))


def measure_snapshot(env, actions):
    """Return the seconds for a snapshot and a restore of `env`, and a snapshot's size in bytes.

    The restores alternate between the initial state and that after half an episode of `actions`.
    """
    base_env = env.unwrapped
    base_env.reset(seed=0)
    initial_state = base_env.get_state()
    for action in actions[: base_env.engine.design_source.max_macro_count // 2]:
        base_env.step(action)
    states = itertools.cycle([initial_state, base_env.get_state()])
    timings = timeit.repeat(
        lambda: (base_env.get_state(), base_env.set_state(next(states))),
        number=SNAPSHOTS_PER_TIMING,
    )
    return min(timings) / SNAPSHOTS_PER_TIMING, initial_state.nbytes


def main():
    """Print a row for each workload."""
    print_row("environment", "steps/s", "x CartPole-v1", "target", "refining", "snapshot", "kB")
    for label, make_env, step_count, round_count, target_ratio in WORKLOADS:
        place_env = make_env("MacroPlace-v0")
        refine_env = make_env("MacroRefine-v0")
        env_count = getattr(place_env, "num_envs", 1)
        cartpole_env = (
            gym.make("CartPole-v1") if env_count == 1 else gym.make_vec("CartPole-v1", env_count)
        )
        envs = place_env, refine_env, cartpole_env
        replays = [(env, record_actions(env, step_count)) for env in envs]
        place_rate, refine_rate, cartpole_rate = measure_best_step_rates(replays, round_count)
        snapshot_seconds, snapshot_bytes = measure_snapshot(*replays[0])
        print_row(
            label,
            f"{place_rate:,.0f}",
            f"{place_rate / cartpole_rate:.2f}",
            target_ratio,
            f"{refine_rate / place_rate:.2f} x as fast",
            f"{snapshot_seconds * place_rate / env_count:.2f} steps",
            snapshot_bytes // 1000,
        )


if __name__ == "__main__":
    main()
