"""End-to-end tests of the `chipplace` commands."""

import os
import signal
import subprocess
import sys

import pytest
from PIL import Image

import chipplace_env as cp
from support import format_fixtures


@pytest.mark.parametrize(
    ("format_name", "output_name", "objective"),
    [
        ("bookshelf", "out.pl", "wirelength"),
        ("circuit_training", "out.plc", "proxy"),
        ("lefdef", "out.def", "proxy"),
        ("gates", "out.pl", "tracks"),
    ],
)
def test_score_matches_place(cli, tmp_path, format_name, output_name, objective):
    files = format_fixtures.write_files(tmp_path, format_fixtures.SAMPLES[format_name])
    design_arguments = [files["design"], "--objective", objective]
    if "lef" in files:
        design_arguments += ["--lef", files["lef"]]
    output_path = tmp_path / output_name
    outputs = ["--out", output_path, "--picture", tmp_path / "a.png", "--gif", tmp_path / "a.gif"]
    place_output = cli("place", *design_arguments, "--evaluations", 3000, *outputs)
    score_output = cli("score", *design_arguments, output_path)
    assert place_output["legal"]
    assert score_output["legal"]
    assert "seconds" in place_output
    assert [score_output[objective], score_output["wirelength"]] == pytest.approx(
        [place_output["cost"], place_output["wirelength"]]
    )
    assert Image.open(tmp_path / "a.gif").n_frames >= 3
    assert Image.open(tmp_path / "a.png").width > 500
    assert cli("info", *design_arguments)["movable_macros"] >= 2


def test_score_reports_illegal_placement_without_failing(cli, tmp_path):
    design = format_fixtures.write_files(tmp_path, format_fixtures.BOOKSHELF)["design"]
    (tmp_path / "bad.pl").write_text("ram 10 10\nrom 12 12\nanalog 60 60\n")
    score_output = cli("score", design, tmp_path / "bad.pl")
    assert not score_output["legal"]
    assert score_output["fault"] == "1 overlaps: ram, rom; 1 fixed nodes moved: analog"
    with pytest.raises(cp.ChipplaceError, match="illegal"):
        cp.load_placement(cp.load_design(design), tmp_path / "bad.pl").save(tmp_path / "copy.pl")


def test_fine_tuned_weights_reproduce_policy_cost(cli, tmp_path):
    tuned_path = tmp_path / "tuned.safetensors"
    weights = cli("train", "tutorial", "soc-8", "--updates", 2, "--out", tmp_path)["weights"]
    for agent in ("reinforce", "ppo"):
        options = ["--weights", weights, "--save-weights", tuned_path]
        tuned = cli("place", "soc-10", "--agent", agent, "--evaluations", 200, *options)
        reloaded = cli(
            "place", "soc-10", "--agent", "pretrained", "--seconds", 0, "--weights", tuned_path
        )
        assert reloaded["cost"] == pytest.approx(tuned["policy_cost"])


def test_demo_prints_results_and_saves_images(cli, tmp_path):
    results = cli("demo", "--seconds", 0.5, "--out", tmp_path)
    assert results["cluster"]["wirelength"] == pytest.approx(152.991474)
    assert {path.name for path in tmp_path.iterdir()} == {
        "netlist.png",
        "training.png",
        "placements.png",
    }


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["info", "nowhere"], "neither a file nor a name"),
        (["score", "tutorial"], "16 nodes have no position"),
        (["place", "tutorial", "--agent", "magic"], "unknown agent 'magic'"),
        (["place", "tutorial", "--weights", "w"], "unexpected keyword argument 'weights'"),
        (["place", "tutorial", "--agent", "ppo", "--weights", "w"], "cannot load the weights w"),
        (["place", "tutorial", "--agent", "ppo", "--device", "abacus"], "cannot use the device"),
        (["place", "tutorial", "--seconds", "-1"], "seconds must be"),
        (["place", "tutorial", "--seconds", "1", "--evaluations", "1"], "not both"),
        (["place", "tutorial", "--grid", "big"], "expected 1 or 2 numbers"),
        (["place", "tutorial", "--agent", "greedy", "--grid", "3"], "grid=4 is feasible"),
        (["place", "tutorial", "--seconds", "1e6", "--out", "a.gds"], "the extension must be"),
        (["place", "tutorial", "--seconds", "1e6", "--out", "a.def"], "not read from a DEF"),
        (["place", "tutorial", "--seconds", "1e6", "--out", f"{__file__}/a.pl"], "cannot write"),
        (["fetch", "n101"], "must be one of"),
        (["fetch", "--host", "x"], "--host requires"),
        (["place", "tutorial", "--grid", "4"], "anneal does not use --grid; add --on-grid"),
        (["place", "tutorial", "--agent", "cluster", "--order", "area"], "not use --order"),
        (["place", "tutorial", "--force"], "--force requires"),
        (["place", "tutorial", "--canvas", ""], "expected 2 or 4 numbers"),
        (["place", "tutorial", "--agent", "ppo", "--weights", ""], "cannot load the weights"),
        (["place", "tutorial", "--agent", "ppo", "--save-weights", "w.zip"], "not an archive"),
        (["place", "tutorial", "--out", "a.pl", "--save-weights", "a.pl"], "same file"),
        (["place", "tutorial", "--cores", "1000000"], "over the limit"),
        (["place", "tutorial", "--halo", "1e300"], "halo is NaN or over 1e+15"),
        (["place", "tutorial", "--whitespace", "1e300"], "over 1e+15"),
        (["place", "tutorial", "--halo", "1e14"], "fits nowhere"),
        (["info", "tutorial", "--objective", "area"], "objective must be one of"),
        (["info", "tutorial", *["--net-weight", "n0=1"] * 2], "two weights"),
    ],
)
def test_invalid_arguments_print_error_message(cli, arguments, expected_message):
    assert expected_message in cli(*arguments, expect_error=True)


def test_inputs_are_not_overwritten_unless_forced(cli, tmp_path):
    design = format_fixtures.write_files(tmp_path, format_fixtures.BOOKSHELF)["design"]
    (tmp_path / "link.pl").symlink_to(tmp_path / "s.pl")
    (tmp_path / "start.pl").write_text(format_fixtures.BOOKSHELF["s.pl"])
    command = ["place", design, "--evaluations", 2000, "--from", tmp_path / "start.pl", "--out"]
    for name in ("s.pl", "link.pl", "start.pl"):
        assert "input files" in cli(*command, tmp_path / name, expect_error=True)
        assert (tmp_path / name).read_text() == format_fixtures.BOOKSHELF["s.pl"]
    wirelength = cli(*command, tmp_path / "s.pl", "--force")["wirelength"]
    assert cli("score", design)["wirelength"] == pytest.approx(wirelength)


def run_patched_cli(patch, *arguments):
    """Run `chipplace *arguments` in a subprocess that first executes the code `patch`."""
    code = f"import os, signal, sys\n{patch}\nfrom chipplace_agents.cli import main\nmain()"
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True
    )


@pytest.mark.parametrize("command", [["--help"], ["info", "tutorial"], ["score", "planted-9"]])
def test_command_runs_without_heavy_imports(command):
    blocked_modules = ["torch", "numpy"] if command == ["--help"] else ["torch"]
    result = run_patched_cli(f"sys.modules.update(dict.fromkeys({blocked_modules}))", *command)
    assert result.returncode == 0, result.stderr
    assert result.stdout, result.stderr


@pytest.mark.parametrize(
    ("agent", "signal_name"), [("anneal", "SIGINT"), ("reinforce", "SIGTERM"), ("anneal", "SIGHUP")]
)
def test_signal_saves_best_placement(cli, tmp_path, agent, signal_name):
    patch = f"""
from chipplace_agents.core.run import Run
original_spend = Run.spend
def spend_and_send_signal(run, *arguments):
    original_spend(run, *arguments)
    if not run.interrupted:
        os.kill(os.getpid(), signal.{signal_name})
signal.signal(signal.SIGHUP, signal.SIG_DFL)
Run.spend = spend_and_send_signal
"""
    options = ["--agent", agent, "--seconds", 1e6, "--out", tmp_path / "out.pl", "--json"]
    assert '"interrupted": true' in run_patched_cli(patch, "place", "soc-30", *options).stdout
    assert cli("score", "soc-30", tmp_path / "out.pl")["legal"]


def test_sigterm_saves_placement_of_unresponsive_agent(cli, tmp_path):
    patch = """
import time, chipplace_agents as ca
from chipplace_agents.core import signal_handling
signal_handling._GRACE_SECONDS = 0.1
class UnresponsiveAgent(ca.Agent):
    def solve(self, run):
        run.report(run.problem.design.placement())
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(1000)
"""
    options = ["--agent", "__main__:UnresponsiveAgent", "--out", tmp_path / "a.pl"]
    run_patched_cli(patch, "place", "planted-9", *options)
    assert cli("score", "planted-9", tmp_path / "a.pl")["legal"]


def test_refinement_does_not_increase_wirelength(cli, public_benchmark, tmp_path):
    design = public_benchmark("ariane133")
    options = ["--evaluations", 20_000, "--cores", 1]
    start = cli("place", design, "--objective", "proxy", *options, "--out", tmp_path / "a.plc")
    refined = cli("place", design, "--from", tmp_path / "a.plc", *options)
    assert refined["wirelength"] <= start["wirelength"]


@pytest.mark.parametrize(
    ("command", "output_name", "changed_options"),
    [
        (["place", "tutorial", "--evaluations", 99], "out.pl", ["--seed", 1]),
        (["train", "tutorial", "--updates", 1], "", ["--updates", 2]),
        (
            ["compare", "tutorial", "--agents", "cluster", "--seconds", 0, "--seeds", 1],
            "",
            ["--seeds", 2],
        ),
    ],
)
def test_sigkill_during_write_preserves_existing_files(
    cli, tmp_path, command, output_name, changed_options
):
    cli(*command, "--out", tmp_path / output_name)
    original_contents = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    patch = "os.fsync = lambda fd: (os.ftruncate(fd, 9), os.kill(os.getpid(), signal.SIGKILL))"
    result = run_patched_cli(patch, *command, *changed_options, "--out", tmp_path / output_name)
    assert result.returncode == -signal.SIGKILL
    assert original_contents
    assert all(path.read_bytes() == content for path, content in original_contents.items())


def test_rule_and_load_options_are_passed_to_problem(cli, tmp_path):
    design = format_fixtures.write_files(tmp_path, format_fixtures.BOOKSHELF)["design"]
    options = ["--std-cells", "ignore", "--canvas", "120x90", "--halo", 1, "--net-weight", "bias=0"]
    command = ["place", design, "--agent", "greedy", "--seconds", 0, "--out", tmp_path / "out.pl"]
    for orientation, expected_suffix in (("N", ": N"), ("file", ": E")):
        place_output = cli(*command, *options, "--orientation", orientation, "--grid", "30x40")
        assert (tmp_path / "out.pl").read_text().splitlines()[3].endswith(expected_suffix)
    expected_labels = "halo 1, cells ignored, canvas 120 x 90, 1 nets re-weighted, grid 30 x 40"
    assert expected_labels in place_output["protocol"]
    score_output = cli("score", design, tmp_path / "out.pl", *options, "--proxy-weights", "0,1,0")
    assert score_output["proxy"] == score_output["density"]
    assert score_output["density"] == pytest.approx(place_output["density"])


def test_precompilation_caches_annealing_kernel(tmp_path):
    options = {"env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, "check": True}
    precompile_code = """
from chipplace_agents.cli.precompilation import compile_annealing_kernels
compile_annealing_kernels("wirelength")
"""
    subprocess.run([sys.executable, "-c", precompile_code], **options)
    anneal_code = """
import chipplace_agents as ca, chipplace_env as cp
from chipplace_agents.search.annealing.box_moves import anneal_moves
design = cp.make_design((20, 30), [(3, 4)] * 3, [[0, 1, 2]])
start = design.with_netlist(centre=[(5, 5), (9, 9), (15, 15)]).placement()
ca.place(design, evaluations=10, start=start)
assert anneal_moves.stats.cache_hits and not anneal_moves.stats.cache_misses
"""
    subprocess.run([sys.executable, "-c", anneal_code], **options)


def test_verilog_parser_writes_nothing_to_stderr(tmp_path):
    files = cp.generators.write_toy_chip(tmp_path)
    arguments = ["info", files["design"], "--lef", files["lef"], "--canvas", "4,4,124,124"]
    command = [sys.executable, "-m", "chipplace_agents.cli", *arguments]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
