"""Readers of QAPLIB instances whose distances are those of a unit grid, and of their solutions.

See Burkard, Karisch and Rendl, "QAPLIB - A Quadratic Assignment Problem Library", Journal of Global
Optimization, 1997.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..core import limits
from ..core.design import Design, Placement, RoundTripData
from ..core.errors import ChipplaceError
from ..core.geometry import Array
from ..core.hpwl import compute_wirelength
from .design_factory import make_design
from .files import strip_compression_suffix
from .parsing.diagnostics import ParseDiagnostics
from .parsing.line_reader import RecordError, open_records, parse_non_negative
from .placement_records import PlacementRecords
from .reader_options import ReaderOptions

_COST_RELATIVE_TOLERANCE = 1e-12  # between a solution's stated and computed objective values


@dataclass(frozen=True, eq=False, repr=False)
class QaplibRoundTripData(RoundTripData):
    """The `Provenance.source` of a QAPLIB design: the grid's `column_count`, to read solutions."""

    column_count: int


def _read_numbers(path: Path, is_instance: bool) -> tuple[int, Array]:
    """Return the facility count n of the file `path`, and the float64 values that follow it.

    These are two n x n matrices if `is_instance`, and otherwise a cost and a permutation of 1 to n.
    """
    values: list[float] = []
    facility_count = expected_count = 0
    with open_records(path, lambda tokens: not is_instance or tokens[-1] == "0") as records:
        for tokens in records:
            values += map(parse_non_negative, " ".join(tokens).replace(",", " ").split())
            if values and not facility_count:
                facility_count = int(values[0])
                if facility_count < 1 or facility_count != values[0]:
                    raise RecordError(
                        f"the file must start with the number of facilities, found {values[0]:g}"
                    )
                body_count = 2 * facility_count**2 if is_instance else facility_count + 1
                expected_count = 1 + body_count
                limits.check_limit(limits.PIN_COUNT, expected_count, path)
            if len(values) > expected_count:
                raise RecordError(
                    f"expected {expected_count} numbers for n = {facility_count}, found more"
                )
        if not values or len(values) < expected_count:
            raise RecordError(
                f"the file ends after {len(values)} of {expected_count or 'its'} numbers"
            )
    return facility_count, np.array(values[1:])


def _compute_cell_coordinates(cell_count: int, column_count: int) -> Array:
    """Return (column, row) of the first `cell_count` cells of a grid `column_count` cells wide."""
    return np.column_stack(np.divmod(np.arange(cell_count), column_count)[::-1])


def _infer_column_count(matrix: Array) -> int | None:
    """Return the width of the unit grid whose Manhattan distances are `matrix`, or None."""
    cell_count = len(matrix)
    # Within the grid's first row, the distance from cell 0 equals the cell's index.
    is_in_first_row = matrix[0] == np.arange(cell_count)
    column_count = int(np.argmin(np.append(is_in_first_row, False))) or 1
    coordinates = _compute_cell_coordinates(cell_count, column_count)
    distances = np.abs(coordinates[:, None] - coordinates).sum(axis=2)
    return column_count if (distances == matrix).all() else None


def read_design(path: Path, _options: ReaderOptions) -> Design:
    """Read the instance `path` as unit macros on a grid, with a two-pin net per nonzero flow.

    A `.sln` file with the same stem supplies `best_known`.
    """
    facility_count, values = _read_numbers(path, is_instance=True)
    distance, flow = values.reshape(2, facility_count, facility_count)
    if not _infer_column_count(distance):
        distance, flow = flow, distance
    column_count = _infer_column_count(distance)
    if column_count is None:
        raise ChipplaceError(
            f"{path}: neither matrix is the Manhattan distance on a unit grid, "
            "so this instance is not a placement problem"
        )
    row_count = -(-facility_count // column_count)
    weights = np.triu(flow + flow.T, 1)
    blockages = []
    if last_row_length := facility_count % column_count:
        blockages.append((last_row_length, row_count - 1, column_count, row_count))
    design = make_design(
        (column_count, row_count),
        [(1, 1)] * facility_count,
        np.argwhere(weights).tolist(),
        weights=weights[weights > 0].tolist(),
        blockages=blockages,
        name=strip_compression_suffix(path).stem,
    )

    best_known = None
    solution_path = strip_compression_suffix(path).with_suffix(".sln")
    if solution_path.is_file():
        _, solution_values = _read_numbers(solution_path, is_instance=False)
        best_known = float(solution_values[0])
    note = (
        f"unit macros on a {row_count} x {column_count} grid; "
        "a net's weight is the sum of the flows in both directions"
    )
    source = QaplibRoundTripData(column_count)
    return design.with_provenance(
        notes=(note,), files=(path,), source=source, best_known=best_known
    )


def read_placement(design: Design, path: Path) -> PlacementRecords:
    """Read the solution `path` of the QAPLIB instance `design`.

    Some published solutions map macros to cells and others map cells to macros. The mapping that
    reproduces the stated cost is used.
    """
    facility_count, values = _read_numbers(path, is_instance=False)
    source = design.provenance.source
    if not isinstance(source, QaplibRoundTripData) or facility_count != len(design.names):
        raise ChipplaceError(f"{path} is not a solution of {design.name}")
    stated_cost = values[0]
    permutation = values[1:].astype(int) - 1
    if sorted(permutation) != list(range(facility_count)):
        raise ChipplaceError(f"{path}: the solution is not a permutation of 1 to {facility_count}")
    cell_centres = _compute_cell_coordinates(facility_count, source.column_count) + 0.5
    for cell_indices in (np.argsort(permutation), permutation):
        placement = Placement(design, cell_centres[cell_indices], design.orientation)
        if np.isclose(compute_wirelength(placement), stated_cost, rtol=_COST_RELATIVE_TOLERANCE):
            nodes = np.arange(facility_count)
            return PlacementRecords(
                nodes, placement.centre, placement.orientation, ParseDiagnostics()
            )
    raise ChipplaceError(f"{path}: the permutation does not give the stated cost {stated_cost:g}")
