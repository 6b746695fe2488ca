"""Beam search over the pre-trained policy, with snapshots, beside its samples in the same time.

At each step, every state in the beam samples a few actions, and a deterministic rollout completes
each one. The states with the lowest final costs are the next beam.
"""

import sys
import time

import gymnasium as gym
import numpy as np

import chipplace_agents as ca
import chipplace_env as cp

WIDTH, TRIES = 3, 12
KEYS = ["action_mask", "current", "nodes", "wire_x", "wire_y"]


def final_costs(envs, act, seen, costs):
    """Step `envs` with `act`, from the observation `seen`, until no entry of `costs` is NaN."""
    while np.isnan(costs).any():
        seen, _, ended, _, info = envs.step(act(seen))
        costs = np.where(np.isnan(costs) & ended, info["cost"], costs)
    return costs


def beam_search(envs, actor, random, steps):
    """Return the best cost after `steps` steps of `envs`, sampling `actor` with rng `random`."""
    seen, _ = envs.reset()
    for _ in range(steps):
        actions = actor(seen, random)
        actions[::TRIES] = actor(seen)[::TRIES]  # Each state keeps its deterministic rollout.
        seen, _, ended, _, info = envs.step(actions)
        state = envs.get_state()
        costs = final_costs(envs, actor, seen, np.where(ended, info["cost"], np.nan))
        beam = np.resize(np.unique(costs, return_index=True)[1], WIDTH)
        envs.set_state(state[beam.repeat(TRIES)])
        seen = envs.observe()
    return costs.min()


def best_sample(envs, actor, random, seconds):
    """Return the best cost of the episodes that `actor` samples in `envs` for `seconds`."""
    end, best, unknown = time.perf_counter() + seconds, np.inf, np.full(envs.num_envs, np.nan)
    while time.perf_counter() < end:
        costs = final_costs(envs, lambda seen: actor(seen, random), envs.reset()[0], unknown)
        best = min(best, costs.min())
    return best


def race(problem):
    """Return the costs on `problem` of an episode, the best sample and the search; and its time."""
    random = np.random.default_rng(0)
    envs = gym.make_vec("MacroPlace-v0", WIDTH * TRIES, design=problem, observe=KEYS)
    actor = ca.Actor(problem)
    likeliest = final_costs(envs, actor, envs.reset()[0], np.full(envs.num_envs, np.nan))[0]
    began = time.perf_counter()
    searched = beam_search(envs, actor, random, len(problem.order))
    seconds = time.perf_counter() - began
    return likeliest, best_sample(envs, actor, random, seconds), searched, seconds


if __name__ == "__main__":
    likeliest, sampled, searched, seconds = race(cp.Problem(*sys.argv[1:] or ["chip-42-3"]))
    print(f"one episode {likeliest:.0f}")
    print(f"in {seconds:.2f} s each: samples {sampled:.0f}, beam search {searched:.0f}")
