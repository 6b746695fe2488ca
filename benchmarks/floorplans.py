"""The cost of floorplan constraints, in step time and in Ariane's wirelength.

Steps are timed as in stepping.py, on the same design with and without fences and halos.
"""

import gymnasium as gym
import numpy as np
from common import print_row
from stepping import measure_best_step_rates, record_actions

import chipplace_agents as ca
import chipplace_env as cp
from chipplace_env.core.floorplan import MacroRules, Region
from chipplace_env.core.hpwl import build_oriented_nets

# Each fence has one box, as fractions of the canvas.
FENCE_BOXES = [[(0, 0, 0.52, 0.47)], [(0.48, 0.53, 1, 1)]]
MACRO_STRIDE_PER_FENCE = 5  # Each fence holds every fifth macro.
MACRO_SIDE_TO_HALO_RATIO = 20  # the shortest macro side over the widest halo
TIMING_ROUND_COUNT = 15
PIN_ACCESS_DISTANCE = 5 * 0.032  # microns: five routing tracks of ct-ariane
DISTANCE_TOLERANCE = 1e-9  # microns


def add_constraints(design):
    """Return `design` with two fences, and a random halo on every second macro."""
    rng = np.random.default_rng(0)
    macro_names = [design.names[macro] for macro in design.macros]
    macro_rules = dict(design.floorplan.macro_rules)
    max_halo = design.size[design.macros].min() / MACRO_SIDE_TO_HALO_RATIO
    for name in macro_names[::2]:
        halo = tuple(rng.uniform(0, max_halo, 4).tolist())
        macro_rules[name] = macro_rules.get(name, MacroRules())._replace(halo=halo)
    fence_boxes = np.array(FENCE_BOXES) * np.tile(design.extent, 2)
    fences = [
        Region(f"f{index}", "fence", boxes, tuple(macro_names[index::MACRO_STRIDE_PER_FENCE]))
        for index, boxes in enumerate(fence_boxes)
    ]
    return design.with_floorplan(macro_rules=macro_rules, regions=tuple(fences))


def benchmark_steps():
    """Print the step rate with and without constraints, for single and vector environments."""
    print_row("design", "envs", "steps/s without", "with", "x the time")
    ariane = cp.load_design("ct-ariane", std_cells="ignore", canvas=(500, 500))
    sparse_soc = cp.load_design("soc-40", whitespace=3)
    for design, grid in ((sparse_soc, 64), (ariane, 128), (ariane, 256)):
        for env_count, step_count in ((1, 3000), (32, 270)):
            envs = [
                gym.make("MacroPlace-v0", design=variant, grid=grid)
                if env_count == 1
                else gym.make_vec("MacroPlace-v0", env_count, design=variant, grid=grid)
                for variant in (design, add_constraints(design))
            ]
            replays = [(env, record_actions(env, step_count)) for env in envs]
            baseline_rate, constrained_rate = measure_best_step_rates(replays, TIMING_ROUND_COUNT)
            print_row(
                f"{design.name}, grid {grid}",
                env_count,
                f"{baseline_rate:,.0f}",
                f"{constrained_rate:,.0f}",
                f"{baseline_rate / constrained_rate:.2f}",
            )


def count_obstructed_pins(placement, min_distance):
    """Count the macro pins and IO pins within `min_distance` of another macro in `placement`."""
    design = placement.design
    nets = build_oriented_nets(design, placement.orientation)
    pin_positions = placement.centre[nets.node] + nets.offset
    counts = []
    for kind in (cp.Kind.MACRO, cp.Kind.PORT):
        is_selected = design.kind[nets.node] == kind
        offsets = np.abs(pin_positions[is_selected, None] - placement.centre[design.macros])
        distances = (offsets - placement.size[design.macros] / 2).max(axis=2)
        distances[nets.node[is_selected, None] == design.macros] = np.inf
        counts.append(int((distances.min(axis=1) < min_distance - DISTANCE_TOLERANCE).sum()))
    return counts


def benchmark_channels():
    """Print Ariane's wirelength and obstructed pins, with and without routing channels."""
    print_row("channels", "wirelength, by seed", "obstructed macro pins", "obstructed IO pins")
    for channel in (None, 0):
        problem = cp.Problem("ct-ariane", channel=channel)
        results = [ca.place(problem, seed=seed) for seed in range(3)]
        wirelengths = ", ".join(f"{result.score.wirelength:,.0f}" for result in results)
        pin_counts = [
            count_obstructed_pins(result.placement, PIN_ACCESS_DISTANCE) for result in results
        ]
        label = "default" if channel is None else channel
        print_row(label, wirelengths, *np.max(pin_counts, axis=0))


if __name__ == "__main__":
    benchmark_steps()
    benchmark_channels()
