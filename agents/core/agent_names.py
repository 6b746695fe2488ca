"""Entry points of the built-in agents. This module has no imports, so that listing them is fast."""

BUILTIN_AGENTS = {
    "random": "chipplace_agents.search.baselines:Random",
    "cluster": "chipplace_agents.search.baselines:Cluster",
    "greedy": "chipplace_agents.search.baselines:Greedy",
    "wiremask-ea": "chipplace_agents.search.wiremask:WireMaskEA",
    "mean-field": "chipplace_agents.rl.pretrained:MeanField",
    "reinforce": "chipplace_agents.rl.reinforce:Reinforce",
    "reinforce-tutorial": "chipplace_agents.rl.tutorial_reinforce:TutorialReinforce",
    "ppo": "chipplace_agents.sb3.ppo:PPO",
    "pretrained": "chipplace_agents.rl.pretrained:Pretrained",
    "anneal": "chipplace_agents.search.annealing.agents:Anneal",
    "anneal-grid": "chipplace_agents.search.annealing.agents:AnnealOnGrid",
    "alopex": "chipplace_agents.search.alopex.agent:Alopex",
    "analytic": "chipplace_agents.search.analytic:Analytic",
}
# The adapter that makes a masked policy function an agent.
POLICY_AGENT = "chipplace_agents.rollouts.policy_agent:PolicyAgent"
