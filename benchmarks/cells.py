"""Mixed-size placement with legal cells: against RePlAce, against Ariane's files, and at scale.

    python benchmarks/cells.py iccad ariane million ranking

`iccad` places every circuit in the directory iccad04_replace. `ranking` measures how well the
environment's cost ranks macro placements by their wirelength after cell placement.
"""

import resource
import sys
import time

import numpy as np
from common import DATA_DIRECTORY, print_row
from scipy.stats import kendalltau

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_agents.core.run import Run
from chipplace_env.core.floorplan import Floorplan, generate_rows
from chipplace_env.core.netlist import Netlist
from chipplace_env.placers.cell_flow import CellPlacementFlow

# By ICCAD04 circuit number: RePlAce with NTUplace3, from the table in mgwoo/RePlAce.
REPLACE_WIRELENGTHS = {
    1: 2_282_370,
    2: 4_759_440,
    3: 6_435_680,
    4: 7_261_170,
    6: 5_807_790,
    7: 9_856_720,
    8: 11_467_000,
    9: 12_000_600,
    10: 27_428_500,
    11: 16_997_600,
    12: 30_633_300,
    13: 22_013_800,
    14: 34_180_200,
}

# The legality check, in sites and rows.
POSITION_TOLERANCE = 1e-4
OVERLAP_TOLERANCE = 1e-3
ROW_STRIDE_FACTOR = 4  # Rows are laid end to end, at this many core widths apart.

# The generated chip. Lengths are in sites, and distances in steps of the latent grid of cells.
ROW_HEIGHT = 10
UTILIZATION = 0.7
TWO_PIN_PROBABILITY = 0.4  # the parameter of the geometric distribution of sink counts
MAX_NET_DEGREE = 40
SINK_DISTANCE_PARETO_SHAPE = 1.6
MACRO_PIN_RADIUS = 8
MACRO_PIN_PROBABILITY = 0.2  # that a pin within the radius of a macro is moved to that macro
CELL_WIDTH_RANGE = (3, 16)
MACRO_SIDE_RANGE = (4, 12)  # rows, before scaling
GRID_SIDE_PER_MACRO_SCALE = 160  # The macros' scale grows by 1 for this many cells per side.
MAX_PIN_OFFSET_FRACTION = 0.4  # of the node's size


def is_legal(placement):
    """Return whether the cells of `placement` are on sites, inside the rows and free of overlaps.

    It sorts each row's boxes, and shares no code with the library's legality check.
    """
    design = placement.design
    rows = design.floorplan.rows
    origin = rows[:, :2].min(axis=0)
    site_size = rows[0, 4], rows[0, 3] - rows[0, 1]
    core_size = (rows[:, 2:4].max(axis=0) - origin) / site_size

    is_blocking = design.kind != cp.Kind.PORT
    is_cell = design.soft[is_blocking]
    sizes = placement.size[is_blocking] / site_size
    lower_left = (placement.corner[is_blocking] - origin) / site_size
    upper_right = lower_left + sizes
    cell_corners = lower_left[is_cell]
    is_aligned = np.allclose(cell_corners, cell_corners.round(), rtol=0, atol=POSITION_TOLERANCE)
    is_inside = (cell_corners > -POSITION_TOLERANCE).all() and (
        upper_right[is_cell] < core_size + POSITION_TOLERANCE
    ).all()

    # Each box becomes one interval in each row that it spans.
    first_row = np.floor(lower_left[:, 1] + POSITION_TOLERANCE).astype(int)
    end_row = np.ceil(upper_right[:, 1] - POSITION_TOLERANCE).astype(int)
    boxes = np.repeat(np.arange(len(lower_left)), end_row - first_row)
    row_indices = first_row[boxes] + np.arange(len(boxes)) - np.searchsorted(boxes, boxes)
    left = row_indices * ROW_STRIDE_FACTOR * core_size[0] + lower_left[boxes, 0]
    right = left + sizes[boxes, 0]
    order = np.argsort(left)
    left, right, is_cell = left[order], right[order], is_cell[boxes][order]

    # A cell may overlap nothing. For any other box, only overlaps with cells are checked.
    max_right = np.maximum.accumulate(right)
    max_cell_right = np.maximum.accumulate(np.where(is_cell, right, -np.inf))
    min_left = np.where(is_cell[1:], max_right[:-1], max_cell_right[:-1])
    is_disjoint = left[1:] > min_left - OVERLAP_TOLERANCE
    return bool(is_aligned and is_inside and is_disjoint.all())


def benchmark_design(label, reference_wirelength, design, seconds=60, **problem_options):
    """Place `design` with `problem_options` for `seconds`, and print the row `label`.

    The wirelength is compared with `reference_wirelength`, unless that is None.
    """
    start_time = time.perf_counter()
    result = ca.place(cp.Problem(design, **problem_options), seconds=seconds)
    wirelength = result.score.wirelength
    print_row(
        label,
        f"{wirelength:,.0f}",
        f"{wirelength / reference_wirelength - 1:+.1%}" if reference_wirelength else "",
        result.score.legal and is_legal(result.placement),
        f"{result.figures['cell_seconds']:.0f} s",
        f"{time.perf_counter() - start_time:.0f} s",
    )


def benchmark_iccad():
    """Compare the wirelength on each ICCAD04 circuit with RePlAce's."""
    for directory in sorted((DATA_DIRECTORY / "iccad04_replace").iterdir()):
        circuit_number = int(directory.name[3:])
        benchmark_design(directory.name, REPLACE_WIRELENGTHS.get(circuit_number), directory)


def benchmark_ariane():
    """Compare with Ariane's file placement: legalized, with its macros, and from scratch."""
    for name in ("ariane133-flat", "ct-ariane"):
        design = cp.load_design(name)
        file_wirelength = cp.evaluate(design).wirelength
        legalized_wirelength = cp.evaluate(
            design, CellPlacementFlow().legalize_cells(design.placement())
        ).wirelength
        print_row(
            f"{name}, the file's cells legalized",
            f"{legalized_wirelength:,.0f}",
            f"{legalized_wirelength / file_wirelength - 1:+.1%}",
        )
        label = f"{name}, the file's macros"
        benchmark_design(label, file_wirelength, name, seconds=10, macros="fixed")
        benchmark_design(name, file_wirelength, name)


def generate_chip(cell_count, macro_count=100):
    """Generate a flat design with `cell_count` cells and `macro_count` macros.

    The cells lie on a latent square grid, and each drives a few others at power-law distances.
    """
    rng = np.random.default_rng(0)
    grid_side = int(cell_count**0.5)
    degrees = np.minimum(rng.geometric(TWO_PIN_PROBABILITY, cell_count) + 1, MAX_NET_DEGREE)
    net_start = np.append(0, degrees.cumsum())
    pin_drivers = np.repeat(np.arange(cell_count), degrees)
    pin_count = len(pin_drivers)
    displacements = rng.normal(size=(pin_count, 2))
    displacements *= 1 + rng.pareto(SINK_DISTANCE_PARETO_SHAPE, (pin_count, 1))
    displacements[net_start[:-1]] = 0  # A net's first pin is on its driver.
    driver_positions = np.column_stack(np.divmod(pin_drivers, grid_side))
    pin_positions = np.clip(driver_positions + displacements.round().astype(int), 0, grid_side - 1)
    pin_node = macro_count + rng.permutation(cell_count)[pin_positions @ (grid_side, 1)]
    for macro, macro_position in enumerate(rng.integers(grid_side, size=(macro_count, 2))):
        is_near = np.abs(pin_positions - macro_position).max(axis=1) < MACRO_PIN_RADIUS
        pin_node[is_near & (rng.random(pin_count) < MACRO_PIN_PROBABILITY)] = macro

    cell_widths = rng.integers(*CELL_WIDTH_RANGE, cell_count)
    cell_sizes = np.column_stack([cell_widths, np.full(cell_count, ROW_HEIGHT)])
    macro_scale = grid_side // GRID_SIDE_PER_MACRO_SCALE + 1
    macro_sizes = rng.integers(*MACRO_SIDE_RANGE, (macro_count, 2)) * ROW_HEIGHT * macro_scale
    sizes = np.vstack([macro_sizes, cell_sizes])
    offset_fractions = rng.uniform(
        -MAX_PIN_OFFSET_FRACTION, MAX_PIN_OFFSET_FRACTION, (pin_count, 2)
    )
    node_count = macro_count + cell_count
    netlist = Netlist(
        names=tuple(f"o{node}" for node in range(node_count)),
        kind=np.where(np.arange(node_count) < macro_count, cp.Kind.MACRO, cp.Kind.CELL),
        fixed=np.zeros(node_count, bool),
        size=sizes,
        centre=np.full((node_count, 2), np.nan),
        orientation=np.zeros(node_count),
        net_names=tuple(f"n{net}" for net in range(cell_count)),
        net_start=net_start,
        net_weight=np.ones(cell_count),
        pin_node=pin_node,
        pin_offset=sizes[pin_node] * offset_fractions,
    )
    canvas_side = ROW_HEIGHT * int((sizes.prod(axis=1).sum() / UTILIZATION) ** 0.5 / ROW_HEIGHT)
    canvas = 0, 0, canvas_side, canvas_side
    rows = generate_rows(canvas, 1, ROW_HEIGHT, True)
    return cp.Design("generated", netlist, Floorplan(canvas, rows=rows))


def benchmark_million_cells():
    """Place a generated chip of a million cells, and print the peak memory."""
    benchmark_design("a million cells", None, generate_chip(1_000_000))
    print(f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB at peak")


def generate_macro_placements(problem):
    """Yield 20 (agent name, best placement) pairs for `problem`, before any cell placement."""
    seeded_agents = "greedy", "pretrained", "anneal-grid", "anneal", "analytic", "alopex"
    jobs = [("random", 0), ("cluster", 0)]
    jobs += [(agent_name, seed) for agent_name in seeded_agents for seed in range(3)]
    for agent_name, seed in jobs:
        agent = ca.make_agent(agent_name)
        run = Run(problem, seconds=1.0, evaluations=None, seed=seed, cores=2)
        agent.solve(run)
        yield agent_name, run.best


def place_standard_cells(problem, clustered_placement):
    """Place the cells of `problem` as `place` does for wirelength, around fixed macros.

    The macro positions are those of `clustered_placement`.
    """
    return CellPlacementFlow(cores=2).place_cells(
        problem.clustered_design.uncluster_placement(clustered_placement)
    )


def benchmark_ranking():
    """Print the rank correlation of the environment's cost with the final wirelength."""
    print_row("design", "Kendall's tau", "without random, cluster and alopex")
    for design in (DATA_DIRECTORY / "iccad04_replace/ibm01", "ariane133-flat"):
        problem = cp.Problem(design)
        samples = []
        for agent_name, placement in generate_macro_placements(problem):
            cost = problem.cost(placement)
            flat_placement = place_standard_cells(problem, placement)
            wirelength = cp.evaluate(problem.design, flat_placement).wirelength
            samples.append((cost, wirelength, agent_name not in ("random", "cluster", "alopex")))
        costs, wirelengths, subset_flags = np.array(samples).T
        is_in_subset = subset_flags > 0
        overall_tau = kendalltau(costs, wirelengths).statistic
        subset_tau = kendalltau(costs[is_in_subset], wirelengths[is_in_subset]).statistic
        print_row(problem.design.name, f"{overall_tau:.2f}", f"{subset_tau:.2f}")


SECTIONS = {
    "iccad": benchmark_iccad,
    "ariane": benchmark_ariane,
    "million": benchmark_million_cells,
    "ranking": benchmark_ranking,
}

if __name__ == "__main__":
    print_row("design", "wirelength", "against the reference", "legal", "cell time", "total time")
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
