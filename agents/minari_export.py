"""Export of any agent's placements as episodes in a Minari dataset."""

import itertools
import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from chipplace_env.core.errors import check_count
from chipplace_env.core.geometry import Array
from chipplace_env.designs import suites
from chipplace_env.envs.place import MacroPlaceEnv
from chipplace_env.problem.grid_projection import actions_for

from .core.agent import Agent
from .core.registry import convert_to_agent, label_agents
from .core.run import check_budget
from .dataset_writer import DatasetHeader, stage_dataset, write_dataset
from .rollouts.episode_loop import replay_transitions


def make_dataset(
    designs: Sequence[Any],
    agents: Sequence[Any] | Mapping[str, Any],
    name: str,
    *,
    seeds: int = 3,
    seconds: float | None = None,
    evaluations: int | None = None,
    cores: int | None = None,
    on_progress: Callable[[float, str], None] | None = None,
    **env_options: Any,
) -> Any:
    """Run each agent on each design, and record each result as an episode of MacroPlace-v0.

    A placement that is off the grid is projected onto it, and the rewards are those of the episode.

    Args:
        designs: names, paths, suites, Designs or Problems.
        agents: names, `module:name`, Agents or masked policy functions; or a dict of them by label.
        name: the Minari dataset id, such as "group/name-v0". It must not exist yet.
        seeds: the number of episodes per design and agent.
        seconds: the time budget of each run; 10 if neither budget is set.
        evaluations: the budget of each run in episodes or moves, instead of `seconds`.
        cores: the number of CPU cores per run; all by default.
        on_progress: called after each run with the fraction of runs completed and a message.
        **env_options: arguments of `gym.make`. Here `reward` is "dense" by default.

    Returns:
        The MinariDataset, saved in Minari's dataset directory: see MINARI_DATASETS_PATH.
        After a failure or an interrupt, nothing is saved and `name` is still available.
    """
    import minari  # an optional dependency, which `from chipplace_agents import *` must not need

    check_budget(seconds, evaluations)
    design_list = suites.expand_suites(designs)
    seed_count = check_count("seeds", seeds)
    env = gym.make("MacroPlace-v0", design=design_list, **{"reward": "dense", **env_options})
    problems = cast(MacroPlaceEnv, env.unwrapped).engine.problems
    agents_by_label = _create_agents(agents, allow_flips=problems[0].mirrors != 1)

    jobs = list(itertools.product(range(len(problems)), agents_by_label, range(seed_count)))
    header = DatasetHeader(
        storage_options={
            "observation_space": env.observation_space,
            "action_space": env.action_space,
            "env_spec": _make_portable_spec(env),
        },
        metadata={
            "dataset_id": name,
            "minari_version": minari.__version__,
            "algorithm_name": ", ".join(agents_by_label),
            "requirements": ["chipplace"],
        },
        episode_metadata=[
            {"design": problems[design_index].design.name, "agent": label, "agent_seed": seed}
            for design_index, label, seed in jobs
        ],
    )
    episodes = []  # pairs of a design index and actions
    with stage_dataset(name) as staging_directory:
        for design_index, label, seed in jobs:
            problem = problems[design_index]
            result = agents_by_label[label].run(
                problem, seed=seed, seconds=seconds, evaluations=evaluations, cores=cores
            )
            if result.interrupted:
                raise KeyboardInterrupt
            episodes.append((design_index, actions_for(problem, result.placement)))
            if on_progress:
                on_progress(len(episodes) / len(jobs), f"{len(episodes)} of {len(jobs)} episodes")
        episode_buffers = (_record_episode(env, *episode) for episode in episodes)
        write_dataset(staging_directory, header, episode_buffers)
    return minari.load_dataset(name)


def _create_agents(
    agents: Sequence[Any] | Mapping[str, Any], allow_flips: bool
) -> dict[str, Agent]:
    """Return `agents` as Agents by label. `allow_flips` is whether an action can flip a macro."""
    # Annealing would otherwise optimize flips that the episode cannot reproduce.
    anneal_options = {} if allow_flips else {"flips": False}
    agents_by_label = {}
    for label, agent in label_agents(agents).items():
        options = anneal_options if agent == "anneal" else {}
        agents_by_label[label] = convert_to_agent(agent, label, **options)
    return agents_by_label


def _make_portable_spec(env: gym.Env[Any, Any]) -> EnvSpec | None:
    """Return the spec of `env` with absolute paths, so that Minari can recreate it anywhere.

    Returns:
        None if an option is not serializable as JSON, such as a Design.
    """
    assert env.spec is not None
    with suppress(TypeError):
        options = json.loads(json.dumps(env.spec.kwargs, default=os.path.abspath))
        paths = [Path(design) for design in options["design"]]
        options["design"] = [str(path.absolute() if path.exists() else path) for path in paths]
        return replace(env.spec, kwargs=options)
    return None


def _record_episode(env: gym.Env[Any, Any], design_index: int, actions: Array) -> Any:
    """Return the EpisodeBuffer from replaying `actions` on design `design_index` of `env`."""
    from minari.data_collector import EpisodeBuffer

    reset_observation, reset_info = env.reset(options={"design": design_index})
    transitions = list(replay_transitions(env, (reset_observation, reset_info), actions))
    observations = [reset_observation, *(transition.observation for transition in transitions)]
    infos = [reset_info, *(transition.info for transition in transitions)]
    return EpisodeBuffer(
        options={"design": design_index},
        observations={
            key: np.stack([observation[key] for observation in observations])
            for key in reset_observation
        },
        actions=actions,
        rewards=[transition.reward for transition in transitions],
        terminations=[transition.terminated for transition in transitions],
        truncations=[False] * len(transitions),
        infos={key: [info[key] for info in infos] for key in reset_info},
    )
