"""The agent interface, run budgets, results and the agent registry."""
