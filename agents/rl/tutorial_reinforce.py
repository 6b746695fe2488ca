"""The REINFORCE of the AlphaChip tutorial, as a preset to compare with `Reinforce`."""

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

from chipplace_env.core.errors import ChipplaceError
from chipplace_env.core.geometry import Array
from chipplace_env.problem.problem import Problem

from ..core.agent import Agent
from ..core.run import Run
from ..networks.graph_encoder import compute_neighbor_mean
from ..networks.torch_settings import use_training_settings
from ..rollouts.episode_loop import run_single_episode
from .learner import use_single_torch_thread, warm_up_torch

# The tutorial's hyperparameters.
EMBEDDING_WIDTH = 16
HEAD_WIDTH = 64
EPISODE_COUNT = 800
LEARNING_RATE = 3e-3
BASELINE_DECAY = 0.95
SEED_OFFSET = 42


class _TutorialNetwork(nn.Module):
    """Two message-passing layers, and an MLP head over a macro's embedding and the occupancy grid.

    Args:
        feature_count: The number of features of a macro.
        cell_count: The number of grid cells, which is also the number of actions.
    """

    def __init__(self, feature_count: int, cell_count: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            [
                nn.Linear(2 * feature_count, EMBEDDING_WIDTH),
                nn.Linear(2 * EMBEDDING_WIDTH, EMBEDDING_WIDTH),
            ]
        )
        self.head = nn.Sequential(
            nn.Linear(EMBEDDING_WIDTH + cell_count, HEAD_WIDTH),
            nn.ReLU(),
            nn.Linear(HEAD_WIDTH, cell_count),
        )

    def embed_nodes(self, nodes: Tensor, edge_index: Tensor, edge_weight: Tensor) -> Tensor:
        """Embed `nodes` (macros, features) over the edges in `edge_index` and `edge_weight`."""
        hidden = nodes
        for layer in self.layers:
            neighbor_mean = compute_neighbor_mean(hidden, edge_index, edge_weight)
            hidden = torch.relu(layer(torch.cat([hidden, neighbor_mean], dim=1)))
        return hidden


def _build_node_features(problem: Problem) -> Tensor:
    """Return the normalized degree and the one-hot cluster label of each macro of `problem`."""
    degree = problem.connectivity.graph.degree
    normalized_degree = degree / (degree.max() or 1.0)
    labels = np.array(problem.design.provenance.labels)
    one_hot_labels = np.eye(labels.max() + 1)[labels]
    return torch.tensor(np.column_stack([normalized_degree, one_hot_labels])).float()


class TutorialReinforce(Agent):
    """REINFORCE with one episode per update, a moving-average baseline and a dense head.

    Unlike the default agents, this preset receives the generator's cluster labels as features. It
    stops after 800 episodes, or when the budget ends. A run's seed 0 is the tutorial's seed 42. As
    in the tutorial, it learns from the environment's unscaled terminal reward.
    """

    ignores = ("start", "order")
    own_order = "degree"

    def prepare(self, problem: Problem) -> None:
        """Check that the design of `problem` has cluster labels, and initialize torch."""
        if problem.design.provenance.labels is None:
            raise ChipplaceError(
                f"reinforce-tutorial needs cluster labels, and {problem.design.name} has none: "
                "try the design clustered-16"
            )
        warm_up_torch()

    def solve(self, run: Run) -> None:
        """Train a new network, seeded by `run`, without changing torch's global generator."""
        with use_single_torch_thread(), use_training_settings(), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(SEED_OFFSET + run.seed)
            self._train_network(run)

    def _train_network(self, run: Run) -> None:
        """Run the training loop, and submit every improved placement to `run`."""
        problem = run.problem
        env = gym.make("MacroPlace-v0", design=problem, observe=["grid", "current"])
        nodes = _build_node_features(problem)
        edge_index, edge_weight = map(torch.tensor, problem.connectivity.edges)
        network = _TutorialNetwork(nodes.shape[1], problem.grid.rows * problem.grid.cols)
        optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE)

        def run_episode(deterministic: bool) -> tuple[float, Tensor]:
            """Return the final reward and the sum of the actions' log-probabilities."""
            embedding = network.embed_nodes(nodes, edge_index, edge_weight)
            action_log_probs = []

            def select_action(_step: int, observation: dict[str, Array], mask: Array) -> int:
                occupancy = torch.from_numpy(observation["grid"][0].ravel())
                logits = network.head(torch.cat([embedding[observation["current"][0]], occupancy]))
                is_illegal = torch.from_numpy(mask == 0)
                log_probs = logits.masked_fill(is_illegal, -torch.inf).log_softmax(0)
                action = int(
                    log_probs.argmax() if deterministic else log_probs.exp().multinomial(1)
                )
                action_log_probs.append(log_probs[action])
                return action

            last_transition = run_single_episode(run, env, select_action)
            run.spend(1, len(problem.order))
            return float(last_transition.reward), torch.stack(action_log_probs).sum()

        if run.progress < 1 and (run.max_evaluations or 0) < EPISODE_COUNT:
            run_episode(deterministic=True)  # A few sampled episodes may all be worse than this.
        baseline = None
        while len(run.mean_cost_history) < EPISODE_COUNT and run.progress < 1:
            reward, log_prob = run_episode(deterministic=False)
            if baseline is None:
                baseline = reward
            optimizer.zero_grad()
            loss = -(reward - baseline) * log_prob
            loss.backward()
            optimizer.step()
            baseline = BASELINE_DECAY * baseline + (1 - BASELINE_DECAY) * reward
            run.mean_cost_history.append((run.seconds, -baseline))
        final_reward, _ = run_episode(deterministic=True)
        run.figures["policy_cost"] = -final_reward
