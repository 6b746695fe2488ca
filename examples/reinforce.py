"""REINFORCE with its defaults, beside the tutorial's recipe, which is given the cluster labels."""

from chipplace_agents import Reinforce, place

for agent in (Reinforce(), "reinforce-tutorial"):
    result = place("tutorial", agent, evaluations=25_000)
    print(f"best {result.cost:.1f}, final policy {result.figures['policy_cost']:.1f}")
