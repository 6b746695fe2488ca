"""Designs of standard cells in rows, for the tests of the placers."""

import numpy as np

import chipplace_env as cp
from chipplace_env.core.floorplan import generate_rows

from .lefdef_fixtures import format_def


def format_def_with_masters(macros, masters, **options):
    """Return the DEF of `format_def` with `macros` and `options`, and one cell for each master."""
    header, *parts = format_def(macros, cell_count=len(masters), **options).split(" INV ;")
    return header + "".join(f" {name} ;{part}" for name, part in zip(masters, parts, strict=True))


def make_mesh_design(cells_per_side):
    """Return a 96 x 96 design with rows, one macro, and a square mesh of 0.8 x 2 cells.

    Each cell is connected to its four neighbors, so every gap between cells adds wirelength.
    """
    names = np.array([f"c{k}" for k in range(cells_per_side**2)]).reshape(cells_per_side, -1)
    nets = [[0, "c0"]]
    for lines in (names, names.T):
        nets += np.column_stack([lines[:, :-1].ravel(), lines[:, 1:].ravel()]).tolist()
    cells = [(name, 1) for name in names.ravel().tolist()]
    design = cp.make_design((96, 96), [(4, 4)], nets, clusters=cells)
    design = design.with_netlist(
        kind=[cp.Kind.MACRO, *[cp.Kind.CELL] * len(cells)], size=[(4, 4), *[(0.8, 2)] * len(cells)]
    )
    return design.with_floorplan(rows=generate_rows(design.canvas, 0.2, 2, False))
