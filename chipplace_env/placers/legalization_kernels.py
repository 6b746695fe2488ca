"""The compiled loops of cell legalization: the greedy nearest-site search, and Abacus.

A target position is a cell's lower-left corner as a real-valued (site, row). Displacements are
measured in site widths along both axes.
"""

from typing import NamedTuple

import numpy as np

from ..core.geometry import Array
from ..core.sites import FREE_SITE, RowGeometry
from ..jit.decorators import inline_kernel, kernel
from .site_occupancy import SiteOccupancy, is_row_allowed, mark_sites


class RowSegments(NamedTuple):
    """The maximal runs of free sites, ordered by row and then from left to right.

    Attributes:
        row_start: (rows + 1,), the index of each row's first segment.
        left: (segments,), the first site.
        right: (segments,), one past the last site.
        free_site_count: (segments,), the sites that are not yet assigned to a cell.
        last_cell: (segments,), the cell that was appended last, or -1.
    """

    row_start: Array
    left: Array
    right: Array
    free_site_count: Array
    last_cell: Array


class AbacusClusters(NamedTuple):
    """Clusters of abutting cells, as arrays (cells,). A cluster is stored at its last cell.

    Attributes:
        previous_cell: the cell to the left in the same segment, or -1.
        previous_cluster: the last cell of the cluster to the left, or -1.
        weight: the sum of the cells' weights, which are their widths.
        weighted_target_sum: the weighted sum of the cluster positions that would put each cell
            at its target.
        width: in sites.
        first_site: the cluster's position.
    """

    previous_cell: Array
    previous_cluster: Array
    weight: Array
    weighted_target_sum: Array
    width: Array
    first_site: Array


@inline_kernel
def _get_candidate_row(rows: RowGeometry, target_row: float, rank: int) -> tuple[int, float, float]:
    """Return the candidate of this `rank`, alternating between the two sides of `target_row`.

    Returns:
        The row, or -1 if it is outside `rows`; its vertical distance from the target; and a lower
        bound on the distance of all later candidates.
    """
    nearest_row = round(target_row)
    direction = 1 if (rank & 1 == 1) == (target_row > nearest_row) else -1
    row = nearest_row + (rank + 1) // 2 * direction
    min_dy = abs(row - target_row) * rows.height / rows.site_width
    if not 0 <= row < len(rows.y):
        return -1, 0.0, min_dy
    distance = abs(rows.y[row] - rows.y[nearest_row] + (nearest_row - target_row) * rows.height)
    return row, distance / rows.site_width, min_dy


@inline_kernel
def _count_free_columns(
    owner: Array, row: int, height: int, site: int, width: int, direction: int
) -> int:
    """Count the consecutive free columns of `owner` in a box, from its leading edge backward.

    The box starts at (`site`, `row`), spans `width` sites and `height` rows, and is moving in
    `direction`: 1 for right and -1 for left.
    """
    for free_count in range(width):
        column = site + (width - 1 - free_count if direction > 0 else free_count)
        for covered_row in range(row, row + height):
            if owner[covered_row, column] != FREE_SITE:
                return free_count
    return width


@kernel
def assign_nearest_sites(
    rows: RowGeometry, occupancy: SiteOccupancy, target: Array, cells: Array
) -> bool:
    """Put `cells`, in order, on the free sites of `rows` nearest to `target`, (cells, 2).

    Updates the positions and owners in `occupancy`. Returns False if a cell fits nowhere.
    """
    owner = occupancy.owner
    for cell in cells:
        width, height = occupancy.size[cell, 0], occupancy.size[cell, 1]
        max_site = owner.shape[1] - width
        target_site = min(max(round(target[cell, 0]), 0), max_site)
        best_cost = np.inf
        for rank in range(2 * len(owner)):
            row, dy, min_dy = _get_candidate_row(rows, target[cell, 1], rank)
            if min_dy**2 >= best_cost:
                break
            if not is_row_allowed(rows, row, occupancy.cell_class[cell]):
                continue
            for direction in range(-1, 2, 2):
                site = target_site
                while 0 <= site <= max_site and (site - target_site) ** 2 + dy**2 < best_cost:
                    free_count = _count_free_columns(owner, row, height, site, width, direction)
                    if free_count == width:
                        best_cost = (site - target_site) ** 2 + dy**2
                        occupancy.position[cell, 0], occupancy.position[cell, 1] = site, row
                    site += direction * max(width - free_count, 1)
        if best_cost == np.inf:
            return False
        mark_sites(occupancy, cell, cell)
    return True


@inline_kernel
def _collapse_cluster(
    segments: RowSegments, clusters: AbacusClusters, segment: int, target_site: float, width: float
) -> tuple[int, float, float, float, float]:
    """Compute the cluster that would end in a cell appended to `segment`, without storing it.

    The cell has `width` sites and its target at `target_site`. It merges with each of the
    `clusters` in `segments` that it overlaps.

    Returns:
        The cluster's `previous_cluster`, `weight`, `weighted_target_sum`, `width` and `first_site`.
    """
    previous = segments.last_cell[segment]
    weight = width
    target_sum = target_site * width
    while True:
        first_site = max(np.rint(target_sum / weight), segments.left[segment])
        first_site = min(first_site, segments.right[segment] - width)
        if previous < 0 or clusters.first_site[previous] + clusters.width[previous] <= first_site:
            return previous, weight, target_sum, width, first_site
        target_sum += clusters.weighted_target_sum[previous] - weight * clusters.width[previous]
        weight += clusters.weight[previous]
        width += clusters.width[previous]
        previous = clusters.previous_cluster[previous]


@kernel
def run_abacus(
    rows: RowGeometry,
    segments: RowSegments,
    clusters: AbacusClusters,
    occupancy: SiteOccupancy,
    target: Array,
    cells: Array,
) -> bool:
    """Append each cell to the segment in which its squared displacement is smallest.

    Args:
        rows: the rows that `segments` belong to. Each cell is one of them high.
        segments: the free sites. They are updated as cells are appended.
        clusters: scratch, with no cell in it yet.
        occupancy: receives the positions. Its `owner` is neither read nor written.
        target: (cells, 2), the target positions.
        cells: the indices of the cells to legalize, from left to right.

    Returns:
        False if a cell fits in no segment.
    """
    for cell in cells:
        target_site = target[cell, 0]
        width = float(occupancy.size[cell, 0])
        best_cost, best_segment = np.inf, -1
        for rank in range(2 * len(rows.y)):
            row, dy, min_dy = _get_candidate_row(rows, target[cell, 1], rank)
            if min_dy**2 >= best_cost:
                break
            if row < 0:
                continue
            first, end = segments.row_start[row], segments.row_start[row + 1]
            nearest_segment = first + np.searchsorted(segments.right[first:end], target_site)
            for direction in (1, -1):
                segment = nearest_segment if direction > 0 else nearest_segment - 1
                while first <= segment < end:
                    min_dx = max(
                        segments.left[segment] - target_site,
                        target_site + width - segments.right[segment],
                        0.0,
                    )
                    if min_dx**2 + dy**2 >= best_cost and segment != nearest_segment:
                        break
                    if segments.free_site_count[segment] >= width:
                        _, _, _, cluster_width, first_site = _collapse_cluster(
                            segments, clusters, segment, target_site, width
                        )
                        cost = (first_site + cluster_width - width - target_site) ** 2 + dy**2
                        if cost < best_cost:
                            best_cost, best_segment = cost, segment
                            occupancy.position[cell, 1] = row
                    segment += direction
        if best_segment < 0:
            return False
        previous_cluster, weight, target_sum, cluster_width, first_site = _collapse_cluster(
            segments, clusters, best_segment, target_site, width
        )
        clusters.previous_cell[cell] = segments.last_cell[best_segment]
        clusters.previous_cluster[cell] = previous_cluster
        clusters.weight[cell] = weight
        clusters.weighted_target_sum[cell] = target_sum
        clusters.width[cell] = cluster_width
        clusters.first_site[cell] = first_site
        segments.last_cell[best_segment] = cell
        segments.free_site_count[best_segment] -= occupancy.size[cell, 0]

    # Convert the cluster positions to cell positions, from right to left in each segment.
    for last_cell in segments.last_cell:
        cell = last_cell
        while cell >= 0:
            site = int(clusters.first_site[cell] + clusters.width[cell])
            previous_cluster = clusters.previous_cluster[cell]
            while cell != previous_cluster:
                site -= occupancy.size[cell, 0]
                occupancy.position[cell, 0] = site
                cell = clusters.previous_cell[cell]
    return True
