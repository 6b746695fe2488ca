"""Behaviour cloning: a policy learns from a Minari dataset of annealing's placements."""

import os
import tempfile

import minari
import numpy as np
import torch

import chipplace_agents as ca

DESIGN, NAME = "chip-21-3", "chipplace/annealed-v0"

with tempfile.TemporaryDirectory() as os.environ["MINARI_DATASETS_PATH"]:
    # As `chipplace dataset chip-21-3 --agents anneal --seeds 8 --name chipplace/annealed-v0` does.
    ca.make_dataset([DESIGN], ["anneal"], NAME, seeds=8, evaluations=500_000, cores=1)
    episodes = list(minari.load_dataset(NAME))

# Annealing finds many different optima, and their average is a poor placement: clone the best two.
episodes = sorted(episodes, key=lambda episode: -episode.rewards.sum())[:2]
actions = torch.as_tensor(np.concatenate([episode.actions for episode in episodes]))
seen = {
    key: torch.as_tensor(np.concatenate([episode.observations[key][:-1] for episode in episodes]))
    for key in episodes[0].observations
}

torch.manual_seed(0)
policy = ca.PlacementNetwork(static=True)  # With no planner, all that it gains is from the data.
untrained = ca.Pretrained(policy).run(DESIGN, seconds=0).cost
optimizer = torch.optim.Adam(policy.parameters(), 3e-3)
for _ in range(400):
    optimizer.zero_grad()
    torch.nn.functional.cross_entropy(policy(seen)[0], actions).backward()
    optimizer.step()

cloned, greedy = (ca.place(DESIGN, a, seconds=0).cost for a in (ca.Pretrained(policy), "greedy"))
taught = -episodes[0].rewards.sum()
print(
    f"greedy {greedy:.0f} untrained {untrained:.0f} cloned {cloned:.0f} best episode {taught:.0f}"
)
