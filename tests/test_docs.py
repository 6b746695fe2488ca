"""The README's code, the manual's code and the examples all run."""

import ast
import inspect
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.cli import main
from support import reference_implementation

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_code_runs_and_links_resolve(page, tmp_path, monkeypatch):
    if page.name == "tutorial.md" and not shutil.which("sta"):
        pytest.skip("OpenSTA is not installed")
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    namespace = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code, namespace)
    # Commands often need files or minutes, so they are parsed and not run.
    for line in re.findall(r"^chipplace (.*)", text.replace("\\\n", ""), re.MULTILINE):
        name, *arguments = shlex.split(line, comments=True)
        main.commands[name].make_context(name, arguments)
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / link).exists(), link


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    """A function that runs an example, and returns its globals and the numbers that it printed."""

    def run_script(name):
        monkeypatch.chdir(tmp_path)
        namespace = runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
        return namespace, [
            float(n) for n in re.findall(r"(?<= )\d[\d.]*\b", capsys.readouterr().out)
        ]

    return run_script


def compute_reference_wirelength(placement):
    return reference_implementation.compute_wirelength(
        placement.design, placement.centre, placement.orientation
    )


def test_masked_episode_example_prints_wirelength(run_example):
    namespace, (printed,) = run_example("masked_episode")
    assert printed == pytest.approx(
        compute_reference_wirelength(namespace["env"].unwrapped.placement()), abs=0.05
    )
    assert namespace["info"]["illegal_actions"] == 0


def test_ppo_example_learns(run_example):
    _, (before, mean, final, illegal) = run_example("maskable_ppo")
    assert mean == final < 0.8 * before and illegal == 0
    assert final < 0.95 * ca.place("soc-12-3", "greedy", seconds=0).cost


def test_reinforce_example_learns(run_example):
    _, (best, final, _, tutorial_cost) = run_example("reinforce")
    assert 109 < best <= final <= 115 and tutorial_cost < 170


def test_beam_search_improves_on_policy(run_example, monkeypatch):
    monkeypatch.setattr("sys.argv", ["beam_search.py"])
    _, (deterministic_cost, *_, search_cost) = run_example("beam_search")
    assert deterministic_cost == pytest.approx(
        ca.Pretrained(network="planner").run("chip-42-3", seconds=0).cost, abs=1
    )
    assert search_cost < 0.98 * deterministic_cost


def test_netlist_example_saves_legal_placement_better_than_greedy(run_example):
    namespace, (printed,) = run_example("own_netlist")
    saved = cp.load_placement(namespace["design"], "out/my-chip.pl")
    assert reference_implementation.count_violations(saved) == (0, 0) and printed == pytest.approx(
        compute_reference_wirelength(saved), abs=0.5
    )
    assert printed < ca.place(namespace["design"], "greedy", seconds=0).cost


def test_objective_example_beats_random_search(run_example):
    namespace, (_, annealed, learned) = run_example("own_objective")
    best_random_cost = ca.place(namespace["problem"], "random", evaluations=10_000).cost
    assert max(annealed, learned) < 0.9 * best_random_cost
    assert len((ROOT / "examples/own_objective.py").read_text().splitlines()) <= 30


def test_published_placements_match_results_page(public_benchmark, cli):
    text = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    rows = re.findall(r"\[([\d.,]+)\]\((placements/(.+)-\w+\.pl)\)", text)
    assert len(rows) == len(list(ROOT.glob("docs/placements/*")))
    for published_cost, path, design in rows:
        score = cli("score", public_benchmark(design), ROOT / "docs" / path)
        cost = score["proxy" if design == "ariane133" else "wirelength"]
        assert score["legal"] and cost == pytest.approx(
            float(published_cost.replace(",", "")), rel=1e-4
        )


@pytest.mark.parametrize(("package", "page"), [(cp, "env"), (ca, "agents")])
def test_reference_lists_every_public_name_with_docstring(package, page):
    text = (ROOT / f"docs/reference/{page}.md").read_text(encoding="utf-8")
    for name in package.__all__:
        assert f"::: {package.__name__}.{name}\n" in text
        exported = getattr(package, name)
        members = [getattr(exported, member) for member in getattr(exported, "__all__", ())]
        for value in [exported, *members]:
            assert ast.get_docstring(parse_definition(value)), value


def parse_definition(value):
    """Return the syntax tree of `value`. A dataclass generates a `__doc__`, so that is no proof."""
    tree = ast.parse(inspect.getsource(value))
    return tree if inspect.ismodule(value) else tree.body[0]


def test_architecture_page_names_existing_modules():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`([\w/]+(?:/|\.py))`", text)
    assert paths
    for path in paths:
        assert any((ROOT / base / path).exists() for base in ("", "chipplace_env", "agents")), path
