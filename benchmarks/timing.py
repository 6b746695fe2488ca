"""Global routing and static timing analysis on gcd, tinyRocket and mempool_tile.

    python benchmarks/timing.py DIRECTORY gcd rocket mempool ranking

DIRECTORY has Nangate45.lef from OpenROAD's tests and nangate45_typ.lib.gz from OpenSTA's examples.
"""

import resource
import sys
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from cells import generate_macro_placements, is_legal, place_standard_cells
from common import DATA_DIRECTORY, print_row
from scipy.stats import kendalltau

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_env.costs.timing import compute_normalized_tns
from chipplace_env.timing.slacks import time_routes

LIBRARY_DIRECTORY = Path(sys.argv[1])
WIRE_RC = 0.003574, 0.07516  # kilohms and femtofarads per micron
CALLS_PER_TIMING = 20


def load_timed_design(name, sdc_name, wire_scale=1, **load_options):
    """Load the design `name` with NanGate45, the constraints `sdc_name` and `load_options`.

    `wire_scale` multiplies the wire resistance and capacitance.
    """
    directory = DATA_DIRECTORY / "timing" / name
    return cp.load_design(
        directory / f"{name}.v.xz",
        lef=[LIBRARY_DIRECTORY / "Nangate45.lef", *sorted(directory.glob("*.lef"))],
        liberty=[LIBRARY_DIRECTORY / "nangate45_typ.lib.gz", *sorted(directory.glob("*.lib"))],
        sdc=directory / sdc_name,
        wire_rc=[wire_scale * constant for constant in WIRE_RC],
        **load_options,
    )


def load_mempool_tile():
    """Load mempool_tile with its canvas and halo."""
    return load_timed_design(
        "mempool_tile", "mempool_tile.sdc", canvas=(10.07, 9.94, 990, 990), halo=10
    )


def compare_objectives(design, label, seconds):
    """Place `design` for `seconds` with each objective, route it, and print the rows `label`."""
    for objective in ("wirelength", "timing"):
        start_time = time.perf_counter()
        placement = ca.place(cp.Problem(design, objective=objective), seconds=seconds).placement
        place_end_time = time.perf_counter()
        routing_result = cp.route(placement)
        route_seconds = time.perf_counter() - place_end_time
        metrics = routing_result.figures()
        score = cp.evaluate(design, placement)
        print_row(
            label,
            objective,
            f"{score.wirelength:,.0f}",
            f"{metrics['routed_wirelength']:,.0f}",
            metrics["overflow"],
            f"{metrics['wns']:.3f}",
            f"{metrics['tns']:.2f}",
            score.legal and is_legal(placement),
            f"{place_end_time - start_time:.0f} s",
            f"{route_seconds:.0f} s",
        )
    print_row(label, "no wires", f"{time_routes(routing_result.routes, wire_scale=0).total:.2f}")


def benchmark_gcd():
    """Route the placement in gcd's DEF."""
    lef_path = LIBRARY_DIRECTORY / "Nangate45.lef"
    design = cp.load_design(DATA_DIRECTORY / "timing/gcd/gcd.def", lef=lef_path)
    print_row("gcd", cp.route(design.placement()).figures())


def benchmark_tiny_rocket():
    """Compare the objectives on tinyRocket, with normal and doubled wire parasitics."""
    for label, wire_scale, seconds in (("tinyRocket", 1, 60), ("tinyRocket, wires x 2", 2, 10)):
        design = load_timed_design("tinyRocket", "tight.sdc", wire_scale, canvas=(10, 10, 530, 530))
        compare_objectives(design, label, seconds)


def benchmark_mempool_tile():
    """Compare the objectives on mempool_tile, and print the peak memory."""
    compare_objectives(load_mempool_tile(), "mempool_tile", 60)
    peak_gigabytes = (
        resource.getrusage(scope).ru_maxrss / 2**20
        for scope in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print("GB at peak, chipplace's and OpenSTA's: {:.1f}, {:.1f}".format(*peak_gigabytes))


def time_cost_function(cost_function, placement):
    """Return the best time of `cost_function` on `placement`, in seconds per call."""
    timings = timeit.repeat(partial(cost_function, placement), number=CALLS_PER_TIMING)
    return min(timings) / CALLS_PER_TIMING


def benchmark_ranking():
    """Print the timing term's speed, and its rank correlation with the TNS after routing."""
    problem = cp.Problem(load_mempool_tile(), objective="timing")
    _ = problem.upper_bound  # Compute this cached property before the agents run.
    placements = [placement for _, placement in generate_macro_placements(problem)]
    timing_seconds = time_cost_function(compute_normalized_tns, placements[0])
    proxy_seconds = time_cost_function(cp.Proxy(), placements[0])
    print(f"the timing term takes {timing_seconds / proxy_seconds:.2f} x the proxy cost's time")

    def compute_routed_tns(flat_placement):
        return cp.route(flat_placement).slacks.total

    timing_terms = []
    tns_futures = []
    with ThreadPoolExecutor(1) as pool:
        for placement in placements:
            timing_terms.append(compute_normalized_tns(placement))
            flat_placement = place_standard_cells(problem, placement)
            tns_futures.append(pool.submit(compute_routed_tns, flat_placement))
    tns_magnitudes = [-future.result() for future in tns_futures]
    print(f"Kendall's tau: {kendalltau(timing_terms, tns_magnitudes).statistic:.2f}")
    pairs = zip(timing_terms, tns_magnitudes, strict=True)
    print(*(f"{timing_term:.4f} {tns:.0f}" for timing_term, tns in pairs), sep="; ")


SECTIONS = {
    "gcd": benchmark_gcd,
    "rocket": benchmark_tiny_rocket,
    "mempool": benchmark_mempool_tile,
    "ranking": benchmark_ranking,
}

if __name__ == "__main__":
    print_row(
        "design",
        "objective",
        "wirelength",
        "routed",
        "overflow",
        "wns",
        "tns",
        "legal",
        "place time",
        "route time",
    )
    for section in sys.argv[2:] or SECTIONS:
        SECTIONS[section]()
