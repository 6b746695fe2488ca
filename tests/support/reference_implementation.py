"""Random designs, and brute-force versions of the costs and rules, independent of the package.

A box is (x0, y0, x1, y1). `centre` is (nodes, 2), and `orientation` is (nodes,) orientation codes.
"""

import itertools
import math

import numpy as np

from chipplace_env import Kind, make_design

# Indexed by orientation code.
ORIENTATION_TRANSFORMS = (
    lambda x, y: (x, y),  # N
    lambda x, y: (-x, y),  # FN
    lambda x, y: (x, -y),  # FS
    lambda x, y: (-x, -y),  # S
    lambda x, y: (y, x),  # FW
    lambda x, y: (-y, x),  # W
    lambda x, y: (y, -x),  # E
    lambda x, y: (-y, -x),  # FE
)
LENGTH_TOLERANCE = 1e-7
PARTIAL_COVER_TOLERANCE = 1e-5  # A grid cell with more uncovered length is partially covered.
PORT_COUNT = 3


def make_random_design(seed, cluster_count=0, scale=1.0, origin=None):
    """Return a design with 2 to 8 movable macros, a fixed macro, three ports and a blockage.

    Args:
        seed: the seed of the generator.
        cluster_count: the number of soft clusters.
        scale: a factor on every length.
        origin: the canvas's lower-left corner. By default it is random.
    """
    rng = np.random.default_rng(seed)
    origin = rng.uniform(-50, 50, 2) * scale if origin is None else np.array(origin, float)
    extent = rng.uniform(80, 120, 2) * scale
    movable_count = int(rng.integers(2, 9))
    macro_count = movable_count + 1  # The last macro is fixed.
    sizes = rng.uniform(4, 18, (macro_count, 2)) * scale
    ports = [
        (f"p{index}", *(origin + rng.uniform(-0.1, 1.1, 2) * extent)) for index in range(PORT_COUNT)
    ]
    node_count = macro_count + PORT_COUNT + cluster_count

    def sample_pin(node):
        is_macro = node < macro_count  # Other nodes have their pins at their centers.
        return (int(node), *(rng.uniform(-3, 3, 2) * scale * is_macro))

    nets = [
        [sample_pin(node) for node in rng.integers(node_count, size=rng.integers(1, 6))]
        for _ in range(2 * node_count)
    ]
    blockage_corner = origin + rng.uniform(0, 0.8, 2) * extent
    return make_design(
        (*origin, *(origin + extent)),
        sizes.tolist(),
        nets,
        weights=rng.uniform(0, 3, len(nets)).tolist(),
        ports=ports,
        clusters=[(f"c{index}", rng.uniform(20, 90) * scale**2) for index in range(cluster_count)],
        fixed={movable_count: origin + rng.uniform(0, 0.8, 2) * extent},
        blockages=[(*blockage_corner, *(blockage_corner + 12 * scale))],
        halo=float(rng.choice([0, 1.3])) * scale,
    )


def iterate_net_pins(design, centre, orientation):
    """Yield each net's weight, and the positions of its pins that are on placed nodes."""
    for net, weight in enumerate(design.net_weight):
        positions = []
        for pin in range(design.net_start[net], design.net_start[net + 1]):
            node = design.pin_node[pin]
            if not np.isnan(centre[node]).any():
                offset = ORIENTATION_TRANSFORMS[orientation[node]](*design.pin_offset[pin])
                positions.append(centre[node] + offset)
        yield weight, positions


def compute_wirelength(design, centre, orientation):
    """Return the weighted HPWL over the pins that are on placed nodes."""
    return sum(
        weight * np.ptp(positions, axis=0).sum()
        for weight, positions in iterate_net_pins(design, centre, orientation)
        if positions
    )


def compute_node_box(design, centre, orientation, node, halo=0.0):
    """Return the box of `node`, expanded by `halo` on every side."""
    half_size = np.abs(ORIENTATION_TRANSFORMS[orientation[node]](*design.size[node])) / 2 + halo
    return (*(centre[node] - half_size), *(centre[node] + half_size))


def compute_intersection_size(first_box, second_box):
    """Return the width and height of two boxes' intersection. A gap gives a negative length."""
    width = min(first_box[2], second_box[2]) - max(first_box[0], second_box[0])
    height = min(first_box[3], second_box[3]) - max(first_box[1], second_box[1])
    return width, height


def has_overlap(first_box, second_box, tolerance=LENGTH_TOLERANCE):
    """Return whether two boxes overlap by more than `tolerance` along both axes."""
    return min(compute_intersection_size(first_box, second_box)) > tolerance


def is_inside(inner_box, outer_box, tolerance=LENGTH_TOLERANCE):
    """Return whether `inner_box` is inside `outer_box`, within `tolerance`."""
    return all(
        inner_box[axis] >= outer_box[axis] - tolerance
        and inner_box[axis + 2] <= outer_box[axis + 2] + tolerance
        for axis in (0, 1)
    )


def list_hard_boxes(design, centre, orientation):
    """Return (box, is_movable) for each placed macro with its halo, and for each blockage."""
    macro_boxes = [
        (compute_node_box(design, centre, orientation, node, design.halo), not design.fixed[node])
        for node in np.flatnonzero(design.kind == Kind.MACRO)
        if not np.isnan(centre[node, 0])
    ]
    return macro_boxes + [(blockage[:4], False) for blockage in design.blockages]


def count_violations(placement):
    """Return the number of overlapping pairs, and the number of macros outside the canvas."""
    design = placement.design
    hard_boxes = list_hard_boxes(design, placement.centre, placement.orientation)
    pairs = itertools.combinations(hard_boxes, 2)
    overlap_count = sum(
        has_overlap(first_box, second_box)
        for (first_box, is_first_movable), (second_box, is_second_movable) in pairs
        if is_first_movable or is_second_movable
    )
    outside_count = sum(
        not is_inside(hard_box, design.canvas) for hard_box, is_movable in hard_boxes if is_movable
    )
    return overlap_count, outside_count


def count_tracks(design, centre):
    """Return the maximum number of nets that cross one column of a gate matrix."""
    pin_x_by_net = [
        [x for x, _ in positions]
        for _, positions in iterate_net_pins(design, centre, design.orientation)
    ]
    column_centres = np.arange(design.extent[0]) + 0.5
    return max(
        sum(min(pin_x) <= column_x <= max(pin_x) for pin_x in pin_x_by_net if pin_x)
        for column_x in column_centres
    )


def _route_net(cells):
    """Return the route segments of a net on the distinct grid `cells`, of which the first drives.

    A segment is ("H", row, col0, col1) or ("V", col, row0, row1). Three-pin nets have their own
    patterns, and every other net is an L-shaped route from the driver to each sink.
    """
    if len(cells) != 3:
        (driver_x, driver_y), *sinks = cells
        segments = []
        for sink_x, sink_y in sinks:
            segments += [("H", driver_y, driver_x, sink_x), ("V", sink_x, driver_y, sink_y)]
        return segments
    (x1, y1), (x2, y2), (x3, y3) = sorted(cells)
    if x1 < x2 < x3 and min(y1, y3) < y2 < max(y1, y3):
        return [("H", y1, x1, x2), ("H", y2, x2, x3), ("V", x2, y1, y2), ("V", x3, y2, y3)]
    if x1 < x2 == x3 and y1 < min(y2, y3):
        return [("H", y1, x1, x2), ("V", x2, y1, max(y2, y3))]
    if y2 == y3:
        return [("H", y1, x1, x2), ("H", y2, x2, x3), ("V", x2, y1, y2)]
    cells_by_y = sorted(cells, key=lambda cell: cell[::-1])
    (bottom_x, bottom_y), (_, middle_y), (top_x, top_y) = cells_by_y
    return [
        ("H", middle_y, x1, x3),
        ("V", bottom_x, bottom_y, middle_y),
        ("V", top_x, middle_y, top_y),
    ]


def compute_density_and_congestion(placement):
    """Return the density and congestion terms of the proxy cost of `placement`."""
    design, centre, orientation = placement.design, placement.centre, placement.orientation
    row_count, column_count, capacities, macro_usage, smoothing = design.routing
    origin_x, origin_y = design.origin
    cell_width, cell_height = design.extent / (column_count, row_count)

    def locate_cell(x, y):
        col = math.floor((x - origin_x) / cell_width)
        row = math.floor((y - origin_y) / cell_height)
        return min(max(col, 0), column_count - 1), min(max(row, 0), row_count - 1)

    def intersect_with_cell(area_box, col, row):
        left = origin_x + col * cell_width
        bottom = origin_y + row * cell_height
        cell_box = (left, bottom, left + cell_width, bottom + cell_height)
        return compute_intersection_size(area_box, cell_box)

    density, horizontal_demand, vertical_demand = np.zeros((3, row_count, column_count))
    for weight, positions in iterate_net_pins(design, centre, orientation):
        cells = list(dict.fromkeys(locate_cell(*position) for position in positions))
        for direction, line, start, end in _route_net(cells):
            demand = horizontal_demand if direction == "H" else vertical_demand.T
            window = demand[max(line - smoothing, 0) : line + smoothing + 1]
            window[:, min(start, end) : max(start, end)] += weight / len(window)

    areas = [
        (compute_node_box(design, centre, orientation, node), 1, design.kind[node] == Kind.MACRO)
        for node in np.flatnonzero(design.kind != Kind.PORT)
    ]
    areas += [(blockage[:4], blockage[4], False) for blockage in design.blockages]
    for area_box, density_rate, is_macro in areas:
        first_col, first_row = locate_cell(*area_box[:2])
        last_col, last_row = locate_cell(*area_box[2:])
        has_partial_column = last_col > first_col and any(
            cell_width - intersect_with_cell(area_box, col, first_row)[0] > PARTIAL_COVER_TOLERANCE
            for col in (first_col, last_col)
        )
        has_partial_row = last_row > first_row and any(
            cell_height - intersect_with_cell(area_box, first_col, row)[1] > PARTIAL_COVER_TOLERANCE
            for row in (first_row, last_row)
        )
        for row, col in np.ndindex(row_count, column_count):
            width, height = intersect_with_cell(area_box, col, row)
            if width > 0 and height > 0:
                density[row, col] += density_rate * width * height / (cell_width * cell_height)
                if is_macro and not (has_partial_column and col == last_col):
                    horizontal_demand[row, col] += height * macro_usage[0]
                if is_macro and not (has_partial_row and row == last_row):
                    vertical_demand[row, col] += width * macro_usage[1]

    congestion = np.append(
        horizontal_demand / (cell_height * capacities[0]),
        vertical_demand / (cell_width * capacities[1]),
    )
    top_count = max(row_count * column_count // 10, 1)
    density_term = np.sort(density, axis=None)[-top_count:].mean() / 2
    congestion_term = np.sort(congestion)[-top_count:].mean()
    return density_term, congestion_term


def run_random_episode(env, seed=0):
    """Run one episode of `env` with random legal actions. Return the rewards and the last info."""
    rng = np.random.default_rng(seed)
    rewards = []
    terminated = False
    _, info = env.reset(seed=seed)
    while not terminated:
        action = rng.choice(np.flatnonzero(info["action_mask"]))
        _, reward, terminated, _, info = env.step(action)
        rewards.append(reward)
    return rewards, info
