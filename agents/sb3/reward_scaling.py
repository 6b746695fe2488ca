"""Reward scaling, which lets PPO learn from a design in any units."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from chipplace_env.envs.engine.placement_engine import PlacementEngine
from chipplace_env.problem.typical_cost import estimate_typical_cost

from ..rl.advantages import compute_infeasibility_penalty

# With terminal rewards the penalty is the whole return, so it must exceed the cost of a random
# placement, which can be 4 typical costs.
_TERMINAL_PENALTY_FACTOR = 2


class VecRewardScaler(VecEnvWrapper):
    """Scales returns to a magnitude of about 1, and replaces the infeasibility penalty.

    The environment's penalty exceeds the worst possible cost, and would dominate all other rewards.
    The last reward of an infeasible episode becomes minus `compute_infeasibility_penalty`.

    Args:
        env: the result of `make_sb3_vec_env`, whose VecMonitor supplies the episode lengths. That
            still logs the returns in the environment's units.
    """

    def __init__(self, env: VecEnv) -> None:
        super().__init__(env)
        self.engine: PlacementEngine = env.get_attr("engine", 0)[0]
        self.penalty_factor = 1 if self.engine.has_dense_reward else _TERMINAL_PENALTY_FACTOR

    def _update_scales(self) -> None:
        """Set each sub-environment's reward scale and episode length from its current problem."""
        problems = [self.engine.get_problem(index) for index in range(self.num_envs)]
        typical_costs = [estimate_typical_cost(problem) for problem in problems]
        env_scales = self.engine.reward_parameters.reward_scale[self.engine.state.slot]
        self.reward_scales = (env_scales * typical_costs).astype(np.float32)
        self.steps_per_episode = [
            len(problem.order) * self.engine.pass_count for problem in problems
        ]

    def reset(self) -> Any:
        """Reset all sub-environments, and return the observation."""
        observation = self.venv.reset()
        self._update_scales()
        return observation

    def step_wait(self) -> VecEnvStepReturn:
        """Return the wrapped environment's step, with scaled rewards."""
        observation, rewards, dones, infos = self.venv.step_wait()
        rewards = rewards / self.reward_scales
        if dones.any():
            for index in np.flatnonzero(dones):
                if not infos[index]["is_success"]:
                    step_count = infos[index]["episode"]["l"]
                    completed_fraction = step_count / self.steps_per_episode[index]
                    penalty = compute_infeasibility_penalty(completed_fraction)
                    rewards[index] = -self.penalty_factor * penalty
            self._update_scales()
        return observation, rewards, dones, infos
