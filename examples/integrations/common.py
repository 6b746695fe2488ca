"""What the integration examples share."""

import gymnasium as gym
import numpy as np

import chipplace_env  # noqa: F401  (registers MacroPlace-v0)

SMALL_OBSERVATION = ["current", "grid"]


def make_env(**options):
    """Return the tutorial env with `options` and returns near -1. An illegal action raises."""
    env = gym.make("MacroPlace-v0", reward="dense", on_illegal="raise", **options)
    return gym.wrappers.TransformReward(env, lambda reward: reward / 100)


def mean_wirelength(env, act, episodes=20):
    """Return the mean wirelength of `episodes` episodes of `act(observation, info)` in `env`."""
    lengths = []
    for _ in range(episodes):
        (observation, info), terminated = env.reset(), False
        while not terminated:
            observation, _, terminated, _, info = env.step(int(act(observation, info)))
        lengths.append(info["wirelength"])
    return float(np.mean(lengths))


def report(env, act):
    """Print the mean wirelength in `env` of the policy `act`, and of random legal actions."""
    env.action_space.seed(0)
    random = mean_wirelength(env, lambda _, info: env.action_space.sample(info["action_mask"]), 200)
    print(f"trained {mean_wirelength(env, act):.1f} random {random:.1f}")
