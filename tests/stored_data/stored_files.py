"""Saves one file of every kind that a release must keep opening, with what each one computes.

With a release installed, run `python tests/stored_data/stored_files.py tests/stored_data/vX_Y`.
The tests import this module to repeat the same calls, so it uses public names only.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from user_networks import EncoderPolicy, ScaledNetwork

import chipplace_agents as ca
import chipplace_env as cp

DESIGN = "tutorial"
SMALL_NETWORK = {"width": 8, "layers": 1, "waves": 2, "rounds": 20}
SMALL_EXTRACTOR = {
    "features_extractor_class": ca.GNNExtractor,
    "features_extractor_kwargs": {"width": 4, "layers": 1, "patches": 2},
}
SHORT_ROLLOUT = {"n_steps": 32, "batch_size": 32, "n_epochs": 1}
SAVED_UPDATE_COUNT = 2
DATASET_ID = "stored/soc-v0"


def make_env():
    return gym.make("MacroPlace-v0", design=DESIGN, reward="dense")


def record_observations(space_keys):
    """Return a batch of the observations at three steps of one episode."""
    env = gym.make("MacroPlace-v0", design=DESIGN, observe=space_keys)
    observations = [env.reset(seed=0)[0]]
    for _ in range(6):
        action = np.flatnonzero(observations[-1]["action_mask"])[-1]
        observations.append(env.step(action)[0])
    return {key: np.stack([step[key] for step in observations[::3]]) for key in observations[0]}


def compute_network_outputs(network, observations):
    """Return the logits of the first legal actions, and the values, as one list."""
    tensors = {key: torch.as_tensor(array) for key, array in observations.items()}
    with torch.no_grad():
        logits, values = network(tensors)
    return [*logits[tensors["action_mask"].bool()][::7].tolist(), *values.tolist()]


def compute_policy_outputs(policy, observations):
    """Return the log-probabilities of some legal actions, and the values, as one list."""
    keys = policy.observation_space.spaces
    tensors = {key: torch.as_tensor(observations[key], device=policy.device) for key in keys}
    masks = observations["action_mask"].astype(bool)
    actions = torch.as_tensor(masks.argmax(axis=1), device=policy.device)
    policy.set_training_mode(False)
    with torch.no_grad():
        values, log_probs, _ = policy.evaluate_actions(tensors, actions, masks)
    return [*log_probs.tolist(), *values.flatten().tolist()]


def sum_optimizer_moments(optimizer):
    """Return the sum of Adam's second moments for each parameter, in the optimizer's order."""
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    states = [optimizer.state.get(parameter) for parameter in parameters]
    return [state["exp_avg_sq"].sum().item() if state else 0.0 for state in states]


def perturb_parameters(network):
    """Add noise to every parameter, so that no layer is zero and each affects the outputs."""
    with torch.no_grad():
        for parameter in network.parameters():
            parameter.add_(0.05 * torch.randn_like(parameter))
    return network


def make_networks():
    return {
        "planner": ca.PlacementNetwork(**SMALL_NETWORK),
        "no_board": ca.PlacementNetwork(**SMALL_NETWORK, board=False),
        "static": ca.PlacementNetwork(**SMALL_NETWORK, static=True),
        "subclass": ScaledNetwork(**SMALL_NETWORK),
        "user_policy": EncoderPolicy(width=6),
    }


def make_models():
    networks = make_networks()

    def make_maskable_ppo(policy, **policy_kwargs):
        options = {"policy_kwargs": policy_kwargs, "gamma": 1, "seed": 0, **SHORT_ROLLOUT}
        return MaskablePPO(policy, make_env(), **options)

    def make_placement_ppo(network, **ppo_kwargs):
        return ca.make_ppo(DESIGN, num_envs=2, seed=0, network=network, ppo_kwargs=ppo_kwargs)

    return {
        "default_network": make_maskable_ppo(ca.PlacementPolicy),
        "network_arguments": make_maskable_ppo(ca.PlacementPolicy, network=SMALL_NETWORK),
        "network_class": make_maskable_ppo(ca.PlacementPolicy, network=EncoderPolicy),
        "stock_policy": make_maskable_ppo("MultiInputPolicy", net_arch=[4], **SMALL_EXTRACTOR),
        "make_ppo": make_placement_ppo(networks["planner"]),
        "make_ppo_static": make_placement_ppo(networks["static"]),
        "make_ppo_subclass": make_placement_ppo(networks["subclass"]),
        "make_ppo_user_policy": make_placement_ppo(networks["user_policy"]),
        "make_ppo_extractor": make_placement_ppo(
            networks["planner"], policy_kwargs=SMALL_EXTRACTOR
        ),
    }


def run_pretraining(release_directory, name, output_directory, update_count, **options):
    """Train from the stored planner network, and return the path of the weights."""
    refine = {"placing": None, "refining": ca.Pretrained(passes=1)}[name]
    weights = release_directory / "weights/planner.safetensors"
    options |= {"updates": update_count, "weights": weights, "refine": refine, "grid": 40}
    return ca.pretrain([DESIGN, "soc-8"], output_directory, cores=1, device="cpu", **options)


def run_comparisons(release_directory, output_directory):
    """Return the records of comparisons whose hashes cover agents, objectives and floorplans."""
    network = ca.load_weights(release_directory / "weights/planner.safetensors")
    names = ("random", "cluster", "greedy", "wiremask-ea", "reinforce-tutorial", "anneal")
    names += ("anneal-grid", "alopex", "analytic", "pretrained")
    agents = {name: ca.make_agent(name) for name in names}
    agents["reinforce"] = ca.Reinforce(weights=network, learning_rate=0.01)
    agents["ppo"] = ca.PPO(network=network, num_envs=2)
    agents["by name"] = "greedy"
    options = {"seeds": 1, "evaluations": 8, "cores": 1}
    runs = ca.compare([DESIGN], agents, out=output_directory / "agents", **options)["runs"]

    inputs = release_directory.parent / "inputs"
    problems = [
        cp.Problem("soc-8", objective=cp.Proxy(density=0.25), grid=40, order="net-area"),
        cp.Problem("chip-12-1", orientation="action"),
        cp.Problem(inputs / "gates.gatematrix"),
        cp.Problem(inputs / "chip.def", lef=inputs / "chip.lef"),
    ]
    results = ca.compare(problems, ["greedy"], out=output_directory / "problems", **options)
    return runs + results["runs"]


def save_files(directory):
    """Write every file to `directory`, and what each one computes to its expected.json."""
    torch.manual_seed(0)
    expected = {"weights": {}, "sb3": {}, "checkpoints": {}}
    observation_keys = {*ca.PlacementNetwork.observes, *make_env().observation_space.spaces}
    observations = record_observations(sorted(observation_keys))
    for name in ("weights", "sb3"):
        (directory / name).mkdir(parents=True)
    np.savez_compressed(directory / "observations.npz", **observations)

    for name, network in make_networks().items():
        ca.save_weights(perturb_parameters(network), directory / f"weights/{name}.safetensors")
        expected["weights"][name] = compute_network_outputs(network, observations)

    for name, model in make_models().items():
        perturb_parameters(model.learn(32).policy)
        model.save(directory / f"sb3/{name}.zip")
        expected["sb3"][name] = {
            "outputs": compute_policy_outputs(model.policy, observations),
            "moments": sum_optimizer_moments(model.policy.optimizer),
        }
        if name == "make_ppo":
            model.policy.save(directory / "sb3/make_ppo.pth")

    for name in ("placing", "refining"):
        output_directory = directory / "checkpoints" / name
        path = run_pretraining(directory, name, output_directory, SAVED_UPDATE_COUNT)
        expected["checkpoints"][name] = compute_network_outputs(ca.load_weights(path), observations)
        path.unlink()
        shutil.rmtree(output_directory / "logs")

    runs = run_comparisons(directory, directory / "comparisons")
    assert not [run["error"] for run in runs if "error" in run]
    for report in directory.glob("comparisons/*/report.html"):
        report.unlink()
    (directory / "expected.json").write_text(json.dumps(expected) + "\n")


def save_dataset(directory):
    """Write a Minari dataset below `directory`. This needs the `minari` extra."""
    os.environ["MINARI_DATASETS_PATH"] = str(directory)
    ca.make_dataset([DESIGN], ["greedy"], DATASET_ID, seeds=1, seconds=0)


if __name__ == "__main__":
    save_files(Path(sys.argv[1]))
    save_dataset(Path(sys.argv[1]) / "datasets")
