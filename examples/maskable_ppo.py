"""MaskablePPO with the GNN policy, and an evaluation that uses the mask."""

import gymnasium as gym
from sb3_contrib.common.maskable.evaluation import evaluate_policy

from chipplace_agents import make_ppo

model = make_ppo("soc-12-3", seed=0)
for timesteps in (0, 40_000):
    model.learn(timesteps)
    mean_return, _ = evaluate_policy(model, model.get_env(), n_eval_episodes=4)
    print(f"mean wirelength {-mean_return:.0f}")

env = gym.make("MacroPlace-v0", design="soc-12-3")
(observation, info), terminated = env.reset(), False
while not terminated:
    masks = env.unwrapped.action_masks()
    action, _ = model.predict(observation, action_masks=masks, deterministic=True)
    observation, reward, terminated, truncated, info = env.step(action)
print(f"wirelength {info['wirelength']:.0f}, with {info['illegal_actions']} illegal actions")
