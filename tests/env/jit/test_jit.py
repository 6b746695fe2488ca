"""Compilation and caching of kernels, and execution with the JIT disabled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import chipplace_env as cp
from chipplace_env.jit.callee_compiler import KernelDispatcher

WIRELENGTH_SCRIPT = (
    "import chipplace_env as cp; print(cp.evaluate(cp.load_design('planted-30')).wirelength)"
)
# Compiles one kernel for two signatures, which makes two cache files.
TWO_SIGNATURES_SCRIPT = """
import numpy as np
from chipplace_env.jit.decorators import copy_array
target = np.zeros(2)
for source in (np.arange(2), np.ones(2)):
    copy_array(source, target)
    print(target.sum())
"""
AGENT_COSTS_SCRIPT = """
import chipplace_agents as ca, chipplace_env as cp
nets = [[0, 1], [(1, 1, 0), 2, 0]]
block_design = cp.make_design((9, 9), [(3, 2)] * 3, nets)
row_design = cp.make_design((3, 1), [(1, 1)] * 3, [[0, 2]])
greedy_result = ca.place(cp.Problem(block_design, grid=9), "greedy", seconds=0)
print(greedy_result.cost)
for agent, problem in [
    ("alopex", cp.Problem(block_design)),
    ("anneal", cp.Problem(block_design)),
    ("anneal", cp.Problem(block_design, objective="proxy")),
    ("anneal", cp.Problem(row_design)),
    ("anneal", cp.Problem(row_design, objective="tracks")),
]:
    start = greedy_result.placement if problem.design is block_design else None
    print(ca.place(problem, agent, evaluations=100, start=start, cores=1).cost)
"""
# CPython's table of interned strings is grown first. Otherwise it may be resized while tracing,
# and the whole table, about 2 MB, would count as allocated by the import.
IMPORT_MEMORY_SCRIPT = """
import sys, tracemalloc, numba, numpy, scipy.sparse, gymnasium
interned_strings = [sys.intern(f"name_{index}") for index in range(200_000)]
tracemalloc.start()
import chipplace_env as cp
cp.MacroPlaceEnv
print(tracemalloc.get_traced_memory()[1])
"""


def test_concurrent_processes_share_kernel_cache(tmp_path):
    command = [sys.executable, "-c", WIRELENGTH_SCRIPT]
    options = {"env": {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen(command, **options) for _ in range(2)]
    outputs = [process.communicate()[0] for process in processes]
    outputs.append(subprocess.run(command, **options).stdout)
    assert outputs == [b"152.0\n"] * 3
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("corruption", ["truncated", "modified", "swapped", "unwritable"])
def test_corrupt_cache_file_triggers_recompilation(tmp_path, corruption):
    command = [sys.executable, "-c", TWO_SIGNATURES_SCRIPT]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.check_output(command, env=environment)
    cache_paths = list(tmp_path.rglob("*.nbc"))
    assert len(cache_paths) == 2

    contents = [path.read_bytes() for path in cache_paths]
    for path, content, other_content in zip(cache_paths, contents, contents[::-1], strict=True):
        middle = len(content) // 2
        if corruption == "truncated":
            path.write_bytes(content[:middle])
        elif corruption == "modified":
            path.write_bytes(content[:middle] + bytes(99) + content[middle + 99 :])
        elif corruption == "swapped":
            path.write_bytes(other_content)
        else:  # Root ignores file permissions, so a directory blocks the path instead.
            path.unlink()
            path.mkdir()

    assert subprocess.check_output(command, env=environment).split() == [b"1.0", b"2.0"]
    # A failed write must leave no temporary file.
    assert set(cache_paths[0].parent.iterdir()) == set(cache_paths)


def test_kernels_run_without_writable_cache_directory(tmp_path):
    # Root ignores file permissions, so a regular file blocks each possible cache directory instead.
    package_copy = tmp_path / "chipplace_env"
    shutil.copytree(
        Path(cp.__file__).parent, package_copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    for directory in [package_copy, *filter(Path.is_dir, package_copy.rglob("*"))]:
        (directory / "__pycache__").touch()
    cache_variables = ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR")
    environment = os.environ | dict.fromkeys(cache_variables, str(package_copy / "py.typed"))
    command = [sys.executable, "-c", WIRELENGTH_SCRIPT + "; print(cp.__file__)"]
    output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert output.split() == ["152.0", str(package_copy / "__init__.py")]


def test_costs_with_jit_disabled_match_compiled_costs():
    def compute_costs(extra_environment):
        command = [sys.executable, "-W", "error", "-c", AGENT_COSTS_SCRIPT]
        output = subprocess.check_output(command, env=os.environ | extra_environment)
        return np.loadtxt(output.split())

    compiled_costs = compute_costs({})
    interpreted_costs = compute_costs({"NUMBA_DISABLE_JIT": "1"})
    assert len(interpreted_costs) == 6
    assert interpreted_costs == pytest.approx(compiled_costs)


def test_import_allocates_under_16_megabytes():
    peak_bytes = int(subprocess.check_output([sys.executable, "-c", IMPORT_MEMORY_SCRIPT]))
    assert peak_bytes < 16e6


@pytest.mark.parametrize("first_caller", ["strict", "reassociating"])
def test_callee_rounding_does_not_depend_on_compilation_order(first_caller):
    # In IEEE arithmetic the sum absorbs a small `value`. Reassociation cancels the constants.
    callee = KernelDispatcher(lambda value: (value + 1e17) - 1e17, {})
    callers = {
        "strict": KernelDispatcher(lambda value: callee(value), {}),
        "reassociating": KernelDispatcher(
            lambda value: callee(value), {"fastmath": {"reassoc", "nsz"}}
        ),
    }
    callers[first_caller](1.0)
    assert callers["strict"](1.0) == 0
    assert callers["reassociating"](1.0) == 1


def test_builtin_operation_has_fastmath_flags_of_its_own_kernel():
    def compile_power(options):
        power = KernelDispatcher(lambda base, exponent: base**exponent, options)
        power(np.float32(1.5), np.int16(3))
        return power.inspect_llvm(power.signatures[0])

    assert "fmul reassoc" in compile_power({"fastmath": {"reassoc"}})
    assert "fmul reassoc" not in compile_power({})
