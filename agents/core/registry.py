"""Agent lookup and construction, and the `place` entry point."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast

from chipplace_env.core.design import Placement
from chipplace_env.core.entry_points import import_by_name, instantiate_with_options
from chipplace_env.core.errors import ChipplaceError, check_type
from chipplace_env.problem.problem import as_problem
from chipplace_env.timing.opensta import is_opensta_installed
from chipplace_env.timing.slacks import check_timing

from .agent import Agent
from .agent_names import BUILTIN_AGENTS, POLICY_AGENT
from .result import Result
from .run import Run


def make_agent(name: str, **options: Any) -> Agent:
    """Create an agent by name.

    Args:
        name: A built-in agent's name, or `module:name` of an Agent or a masked policy function.
        **options: Keyword arguments of the agent's constructor.
    """
    return convert_to_agent(find_agent(name), name, **options)


def find_agent(agent: Any, name: str = "argument") -> Any:
    """Return the Agent, Agent subclass or policy function for `agent`, without instantiating it.

    A string is imported, and any other `agent` is only validated. `name` identifies the latter in
    error messages.
    """
    if isinstance(agent, str):
        if agent not in BUILTIN_AGENTS and ":" not in agent:
            raise ChipplaceError(
                f"unknown agent {agent!r}: use {', '.join(BUILTIN_AGENTS)} or module:name"
            )
        name = agent
        agent = import_by_name(BUILTIN_AGENTS.get(name, name), "agent")
    if inspect.isclass(agent) and not issubclass(agent, Agent):
        raise ChipplaceError(f"the agent {name} is not a subclass of chipplace_agents.Agent")
    if not (isinstance(agent, Agent) or callable(agent)):
        raise ChipplaceError(f"the agent {name} must be an Agent or a function, got {agent!r:.80}")
    return agent


def convert_to_agent(agent: Any, name: str = "argument", /, **options: Any) -> Agent:
    """Convert `agent` to an Agent instance.

    Args:
        agent: An Agent, an Agent subclass, an agent name or a masked policy function.
        name: Identifies the agent in error messages.
        **options: Constructor arguments, allowed only if `agent` is or names a class.
    """
    agent = find_agent(agent, name)
    if inspect.isclass(agent):
        return cast(Agent, instantiate_with_options(agent, f"the agent {name}", **options))
    if options:
        raise ChipplaceError(
            f"the agent {name} is an instance or a function, so it takes no option {min(options)}"
        )
    if isinstance(agent, Agent):
        return agent
    return cast(Agent, import_by_name(POLICY_AGENT, "agent")(agent))


def place(
    problem: Any = "tutorial",
    agent: Any = "anneal",
    *,
    seconds: float | None = None,
    evaluations: int | None = None,
    seed: int = 0,
    start: Placement | None = None,
    cores: int | None = None,
    on_progress: Callable[[Run], None] | None = None,
) -> Result:
    """Run an agent on a problem, and return its best legal placement.

    Ctrl-C, SIGTERM and SIGHUP end the run early, with the best placement so far.

    Args:
        problem: A Problem, or a design name, a path or a Design to create one from.
        agent: An agent name, `module:name`, an Agent or a masked policy function.
        seconds: The time budget, excluding loading and compilation; 10 unless `evaluations` is set.
        evaluations: A budget in episodes or moves, as the agent counts them. With it, the same
            `seed` and `cores` reproduce a run exactly.
        seed: Seeds every random number generator of the run.
        start: An initial placement to refine. If it is legal, the result is never worse.
        cores: The number of CPU cores to use; all by default.
        on_progress: Called with the Run after each iteration of the agent.
    """
    agent_instance = convert_to_agent(agent)
    problem = as_problem(problem)
    if problem.design.timing and is_opensta_installed():
        check_timing(problem.design)  # Report SDC errors before spending the budget.
    return agent_instance.run(
        problem,
        seconds=seconds,
        evaluations=evaluations,
        seed=seed,
        start=start,
        cores=cores,
        on_progress=on_progress,
    )


def label_agents(agents: Sequence[Any] | Mapping[str, Any]) -> dict[str, Any]:
    """Return `agents` as a dict by label. The elements of a sequence are labeled by their names.

    Raises:
        ChipplaceError: If `agents` is empty or a string, or its labels are not unique strings.
    """
    if not agents or isinstance(agents, str):
        raise ChipplaceError(f"agents must be a list of at least one agent, got {agents!r}")
    if isinstance(agents, Mapping):
        return {check_type("an agent label", label, str): agent for label, agent in agents.items()}
    labels = [_get_default_label(agent) for agent in agents]
    if len(set(labels)) < len(labels):
        raise ChipplaceError(f"agents has duplicate names, {labels}: pass a dict by label")
    return dict(zip(labels, agents, strict=True))


def _get_default_label(agent: Any) -> str:
    """Return `agent` if it is a string, and otherwise its name or the name of its class."""
    if isinstance(agent, str):
        return agent
    return getattr(agent, "__name__", type(agent).__name__)
