"""The designs of an environment: a single design, a list, a suite or a sampler."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core import limits
from ...core.design import Design
from ...core.errors import ChipplaceError, check_count
from ...designs import suites
from ...problem.graph import EDGES_PER_MACRO
from ...problem.grid import GridLike, parse_grid_shape
from ...problem.problem import Problem, as_problem, check_option_names


class DesignSource:
    """The problems that episodes are drawn from, and the padded sizes that they share.

    In a list or a sampler, a design of unit macros keeps its unit grid if that fits in the shared
    grid. The remaining cells are then blocked.

    Args:
        design: a name, a path, a Design or a Problem; or a suite name, a list or a sampler of them.
        grid: the action grid, or None to select it automatically.
        max_macros: the macro count to pad to, or None for that of the largest design.
        **problem_options: keyword arguments of Problem.

    Attributes:
        sampler: the function from a random generator to a design, or None.
        problems: the fixed list of problems. It is empty if there is a sampler.
        grid_shape: the rows and columns of the shared grid.
        max_macro_count: the padded number of macros.
        max_edge_count: the padded number of graph edges.
        flips_per_axis: 2 if actions select the orientation, and otherwise 1.
        action_count: the size of the action space.
    """

    def __init__(
        self, design: Any, grid: GridLike, max_macros: int | None, **problem_options: Any
    ) -> None:
        self.sampler: Callable[[np.random.Generator], Any] | None = None
        self.problem_options = problem_options
        self.requested_grid = grid
        self.problems: list[Problem] = []
        if isinstance(design, str) and design in suites.SUITES:
            design = [design]
        if callable(design):
            if grid is None or max_macros is None:
                raise ChipplaceError(
                    f"a design sampler needs both grid and max_macros, got {grid=}, {max_macros=}"
                )
            check_option_names(problem_options)
            self.sampler = design
            self.grid_shape = parse_grid_shape(grid)
            limits.check_limit(limits.GRID_SIDE, max(self.grid_shape), "grid")
        elif isinstance(design, list | tuple):
            designs = suites.expand_suites(design) if design else []
            self._set_problem_list([self._create_problem(entry, None) for entry in designs])
        else:
            self.problems = [self._create_problem(design, grid)]
            self.grid_shape = self.problems[0].grid.rows, self.problems[0].grid.cols

        self.max_macro_count = max((len(problem.order) for problem in self.problems), default=1)
        if max_macros is not None:
            self.max_macro_count = check_count(
                "max_macros", max_macros, minimum=self.max_macro_count
            )
            limits.check_limit(limits.MACRO_COUNT, self.max_macro_count, "max_macros")
        self.flips_per_axis = self._get_flips_per_axis()
        self.action_count = self.flips_per_axis**2 * self.grid_shape[0] * self.grid_shape[1]
        edge_counts = [len(problem.connectivity.edges[1]) for problem in self.problems]
        self.max_edge_count = max(edge_counts, default=EDGES_PER_MACRO * self.max_macro_count)

    def _get_flips_per_axis(self) -> int:
        """Return the number of flips per axis, which must be the same for all problems."""
        if not self.problems:
            return 2 if self.problem_options.get("orientation") == "action" else 1
        flip_counts = {problem.mirrors for problem in self.problems}
        if len(flip_counts) > 1:
            raise ChipplaceError(
                'orientation="action" must be set for all Problems in the design list, or for none'
            )
        return flip_counts.pop()

    def _create_problem(self, design: Design | Problem | str, grid: GridLike) -> Problem:
        """Convert `design` to a Problem on `grid`. With None, a Problem keeps its grid."""
        if not isinstance(design, Problem):
            return Problem(design, grid=grid, **self.problem_options)
        problem = as_problem(design, **self.problem_options)
        return problem if grid is None else problem.varied(grid=grid)

    def _set_problem_list(self, problems: list[Problem]) -> None:
        """Store `problems` on one shared grid: the requested one, or else the largest."""
        if not problems:
            raise ChipplaceError("design is an empty list; it must contain at least one design")
        if self.requested_grid is None:
            grid_shapes = [(problem.grid.rows, problem.grid.cols) for problem in problems]
            row_count, column_count = np.max(grid_shapes, axis=0).tolist()
            self.grid_shape = row_count, column_count
        else:
            self.grid_shape = parse_grid_shape(self.requested_grid)
        self.problems = [self._apply_shared_grid(problem) for problem in problems]

    def _apply_shared_grid(self, problem: Problem) -> Problem:
        """Return `problem` on the shared grid, or on its unit grid if it has one that fits."""
        unit_grid = problem.design.unit_grid
        if unit_grid and np.less_equal(unit_grid, self.grid_shape).all():
            return problem.varied(grid=unit_grid)
        return problem.varied(grid=self.grid_shape)

    def sample_problem(self, rng: np.random.Generator) -> Problem:
        """Call the sampler with `rng`, and check that its design fits the padded sizes."""
        assert self.sampler is not None
        problem = self._apply_shared_grid(self._create_problem(self.sampler(rng), None))
        if problem.mirrors != self.flips_per_axis:
            raise ChipplaceError(
                "the sampler returned a Problem whose orientation differs from the environment's; "
                'pass orientation="action" to the environment, and return Designs from the sampler'
            )
        if len(problem.order) > self.max_macro_count:
            raise ChipplaceError(
                f"the sampler returned a design with {len(problem.order)} macros, "
                f"but max_macros is {self.max_macro_count}"
            )
        return problem
