"""The integration examples and Ray, with the installed libraries: `make test-integrations`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
import ray

from chipplace_agents import compare

EXAMPLES = Path(__file__).parents[2] / "examples" / "integrations"


@pytest.fixture(scope="module")
def ray_address():
    context = ray.init("local", num_cpus=3, include_dashboard=False, _node_ip_address="127.0.0.1")
    assert context.address_info["address"].startswith("127.0.0.1:")
    yield context.address_info["address"]
    ray.shutdown()


def check_example(name, *arguments):
    """Illegal actions raise in these examples, so exit code 0 shows that there were none."""
    output = subprocess.check_output(
        [sys.executable, EXAMPLES / f"{name}.py", *arguments], text=True
    )
    match = re.search(r"trained (\S+) random (\S+)", output)
    trained_cost, random_cost = map(float, match.groups())
    print(name, trained_cost, random_cost)
    assert random_cost == pytest.approx(212.8, abs=6)
    assert trained_cost < 0.9 * random_cost


@pytest.mark.parametrize("name", ["cleanrl_style", "pyg_encoder", "torchrl_ppo", "tianshou_dqn"])
def test_example_outperforms_random(name):
    check_example(name)


def test_rllib_outperforms_random(ray_address):
    check_example("rllib_ppo", ray_address)


def test_ray_summary_matches_local_summary(ray_address, tmp_path, cli):
    agents = ["random", "greedy", "reinforce", "ppo", "pretrained", "anneal", "alopex", "analytic"]
    local = compare(["tutorial", "soc-12"], agents, out=tmp_path / "a", seeds=2, evaluations=150)
    options = ["--seeds", 2, "--evaluations", 150, "--ray", ray_address, "--out", tmp_path / "b"]
    remote = cli("compare", "tutorial", "soc-12", "--agents", ",".join(agents), *options)
    for local_row, remote_row in zip(local["summary"], remote["summary"], strict=True):
        assert local_row["runs"] == 2
        assert {**local_row, "seconds": 0} == {**remote_row, "seconds": 0}
