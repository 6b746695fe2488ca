"""Legalization: moving standard cells from their global placement onto nearby free sites.

Cells more than two rows high take the nearest free sites, greedily. The rest follow Abacus
(Spindler, Schlichtmann and Johannes, "Abacus: Fast Legalization of Standard Cell Circuits with
Minimal Movement", ISPD 2008): from left to right, each cell is appended to the row that displaces
it least, and abutting cells shift together to minimize their squared displacement.
"""

import numpy as np

from ..core.csr import find_csr_offsets
from ..core.design import Placement
from ..core.errors import ChipplaceError
from ..core.geometry import Array
from ..core.sites import FREE_SITE, RowGeometry, SiteGrid, find_free_runs
from .legalization_kernels import AbacusClusters, RowSegments, assign_nearest_sites, run_abacus
from .site_occupancy import SiteOccupancy, occupy_sites

_MAX_ABACUS_HEIGHT = 2  # rows
# Cells wider than this multiple of their group's mean width are placed greedily before Abacus runs,
# because nearly full rows would leave no gap for them. Each ratio is tried if the last one failed.
_GREEDY_WIDTH_RATIOS = (np.inf, 4, 1, 0)


def compute_legal_positions(sites: SiteGrid, placement: Placement) -> SiteOccupancy:
    """Return legal positions on `sites` near the cells of `placement`, indexed as `sites.cells`.

    The macros of `placement` must be at their final positions.

    Raises:
        ChipplaceError: if a cell matches no row, or the cells of a region do not fit.
    """
    design = sites.design
    target = sites.compute_site_coordinates(placement)
    size = sites.cell_footprints.astype(np.int32)
    _check_cells_match_rows(sites)
    position = np.zeros(size.shape, np.int32)
    occupancy = SiteOccupancy(sites.build_occupancy(placement), position, size, sites.cell_class)
    cell_region = design.rules.region_index[sites.cell_nodes]
    # Region 0, which has the cells of no region, comes last.
    for region in np.unique(cell_region)[::-1].tolist():
        cells = np.flatnonzero(cell_region == region)
        region_owner = occupancy.owner.copy()
        sites.block_boxes(
            region_owner, design.rules.compute_keepout_boxes(region, enforce_guides=False)
        )
        region_occupancy = occupancy._replace(owner=region_owner)
        if not _legalize_region(sites.rows, region_occupancy, target, cells):
            raise ChipplaceError(
                f"{design.name}: cannot legalize the cells "
                f"in {design.rules.describe_region(region)}: "
                f"they need {size[cells].prod(axis=1).sum()} sites, and the macros leave "
                f"{(region_owner == FREE_SITE).sum()} free"
            )
        occupy_sites(occupancy, cells)
    return occupancy


def _check_cells_match_rows(sites: SiteGrid) -> None:
    """Raise ChipplaceError if a cell of `sites` is allowed in no row."""
    design = sites.design
    is_unplaceable = sites.rows.orientation.max(axis=1)[sites.cell_class] < 0
    if is_unplaceable.any():
        node = sites.cell_nodes[is_unplaceable.argmax()]
        raise ChipplaceError(
            f"{design.name}: cannot legalize the cells: no row matches the height "
            f"({design.size[node, 1]:g}) and the supply rails of {design.names[node]!r}"
        )


def _legalize_region(
    rows: RowGeometry, occupancy: SiteOccupancy, target: Array, cells: Array
) -> bool:
    """Set the positions of `cells` in `occupancy` on `rows`, near `target`; return success.

    `occupancy.owner` is left unchanged.
    """
    groups = _group_cells(rows, occupancy, cells)
    for width_ratio in _GREEDY_WIDTH_RATIOS:
        trial = occupancy._replace(owner=occupancy.owner.copy())
        if all(_legalize_group(rows, trial, target, group, width_ratio) for group in groups):
            return True
    return False


def _group_cells(rows: RowGeometry, occupancy: SiteOccupancy, cells: Array) -> list[Array]:
    """Group `cells` by their height in `occupancy` and by which of `rows` they may start in.

    The tallest groups come first, and among those the groups with the fewest allowed rows.
    """
    cell_class = occupancy.cell_class[cells]
    classes, first_index = np.unique(cell_class, return_index=True)
    heights = occupancy.size[cells[first_index], 1]
    classes_by_key: dict[tuple[int, int, bytes], list[int]] = {}
    for class_index, height in zip(classes, heights, strict=True):
        is_allowed = rows.orientation[class_index] >= 0
        key = -height, is_allowed.sum(), is_allowed.tobytes()
        classes_by_key.setdefault(key, []).append(class_index)
    return [cells[np.isin(cell_class, classes_by_key[key])] for key in sorted(classes_by_key)]


def _legalize_group(
    rows: RowGeometry, occupancy: SiteOccupancy, target: Array, cells: Array, width_ratio: float
) -> bool:
    """Add the group `cells` to `occupancy` on `rows`, near `target`; return success.

    Cells wider than `width_ratio` times the mean are placed greedily, the widest first.
    """
    height = int(occupancy.size[cells[0], 1])
    width = occupancy.size[cells, 0]
    is_greedy = (width > width_ratio * width.mean()) | (height > _MAX_ABACUS_HEIGHT)
    order = np.argsort(-width[is_greedy], kind="stable")
    if not assign_nearest_sites(rows, occupancy, target, cells[is_greedy][order]):
        return False
    if is_greedy.all():
        return True
    return _legalize_with_abacus(rows, occupancy, target, cells[~is_greedy], height)


def _legalize_with_abacus(
    rows: RowGeometry, occupancy: SiteOccupancy, target: Array, cells: Array, height: int
) -> bool:
    """Add `cells` to `occupancy` near `target`, with Abacus; return success.

    The cells are `height` rows high, and must be allowed to start in the same `rows`. Abacus runs
    on disjoint bands of that height.
    """
    base_rows = _select_base_rows(rows, occupancy.cell_class[cells[0]], height)
    is_free = np.logical_and.reduce(
        [occupancy.owner[base_rows + offset] == FREE_SITE for offset in range(height)]
    )
    bands = rows._replace(y=rows.y[base_rows], height=rows.height * height)
    target_band = np.interp(target[:, 1], base_rows, np.arange(len(base_rows)))
    target = np.column_stack([target[:, 0], target_band])
    clusters = AbacusClusters(*np.full((2, len(target)), -1), *np.zeros((4, len(target))))
    order = np.argsort(target[cells, 0] + occupancy.size[cells, 0] / 2, kind="stable")
    if not run_abacus(bands, _find_segments(is_free), clusters, occupancy, target, cells[order]):
        return False
    occupancy.position[cells, 1] = base_rows[occupancy.position[cells, 1]]
    occupy_sites(occupancy, cells)
    return True


def _select_base_rows(rows: RowGeometry, cell_class: int, height: int) -> Array:
    """Return indices of `rows` that allow `cell_class`, ascending and at least `height` apart."""
    base_rows: list[int] = []
    for row in np.flatnonzero(rows.orientation[cell_class] >= 0).tolist():
        if not base_rows or row >= base_rows[-1] + height:
            base_rows.append(row)
    return np.array(base_rows, int)


def _find_segments(is_free: Array) -> RowSegments:
    """Return the runs of true entries in `is_free`, (rows, sites) bool, as empty segments."""
    row, left, right = find_free_runs(is_free)
    row_start = find_csr_offsets(row, len(is_free))
    return RowSegments(row_start, left, right, right - left, np.full(len(left), -1))
