"""Evaluation of a placement: its metrics, its legality and the measurement protocol."""

from dataclasses import asdict, dataclass, field
from typing import Any

from ..core.design import Design, Placement
from ..core.errors import ChipplaceError, check_type
from ..core.io_pin_placement import ensure_io_pins_placed
from ..core.legality import check_legality
from ..core.netlist import Kind
from ..core.sites import get_site_grid, has_cell_rows
from .fixed_macros import find_fixed_violations
from .objective import Objective
from .proxy.objective import Proxy
from .registry import ObjectiveLike, resolve_objective

_PROXY_TERMS = ("wirelength", "density", "congestion", "proxy")
_STANDARD_TERMS = (*_PROXY_TERMS, "tracks")  # The terms that are fields of Score.


@dataclass(frozen=True)
class Score:
    """The result of `evaluate`.

    Attributes:
        wirelength: the weighted half-perimeter wirelength (HPWL), in the design's units.
        density: the density term of the proxy cost, dimensionless.
        congestion: the congestion term of the proxy cost, dimensionless.
        proxy: the proxy cost.
        tracks: for a gate matrix, the maximum number of nets that span one column.
        legal: whether all macros, including fixed ones, satisfy every placement rule.
        overlaps: the number of overlapping pairs.
        fault: the violation message, or an empty string if `legal`.
        protocol: a description of what was measured, and under which settings.
        terms: the objective's additional terms, by name.
        missing: descriptions of the data that the input files omit.
        broken: the violations, as the names of the violating nodes for each rule.
        cells_legal: whether the standard cells are legal in their rows, or None if the design has
            no rows. It does not affect `legal`.
        cell_fault: the violation message for `cells_legal`.
    """

    wirelength: float
    density: float
    congestion: float
    proxy: float
    tracks: int | None
    legal: bool
    overlaps: int
    fault: str
    protocol: str
    terms: dict[str, float]
    missing: tuple[str, ...] = field(default=(), compare=False)
    broken: dict[str, list[str]] = field(default_factory=dict)
    cells_legal: bool | None = None
    cell_fault: str | None = None

    def figures(self) -> dict[str, Any]:
        """Return all applicable metrics by name, as built-in Python values.

        The entries of `terms` are at the top level. Fields that are None are omitted, as are
        `missing` and `broken` if they are empty.
        """
        metrics = {name: value for name, value in asdict(self).items() if value is not None}
        terms = metrics.pop("terms")
        diagnostics = {"missing": list(metrics.pop("missing")), "broken": metrics.pop("broken")}
        return {**terms, **metrics} | {name: value for name, value in diagnostics.items() if value}


def evaluate(
    design: Design,
    placement: Placement | None = None,
    proxy: Proxy | None = None,
    *,
    objective: ObjectiveLike = None,
) -> Score:
    """Compute the metrics of a placement and check its legality.

    Args:
        design: the design whose nets and rules apply.
        placement: the placement to evaluate. The default is `design.placement()`.
        proxy: the weights of the proxy cost. The default is `Proxy()`.
        objective: an objective whose terms are added to the score.

    Raises:
        ChipplaceError: if a node has no position, or if both `proxy` and `objective` set the
            weights of the proxy cost.
    """
    check_type("design", design, Design)
    check_type("proxy", proxy or Proxy(), Proxy)
    if placement is None:
        placement = design.placement()
    check_type("placement", placement, Placement)
    placement = ensure_io_pins_placed(placement.of(design))
    resolved_objective = resolve_objective(objective, design)
    missing = (*design.provenance.missing, *placement.missing)
    legality = check_legality(placement, find_fixed_violations(design))
    unplaced_count = legality.count_violations("unplaced")
    if unplaced_count:
        first_name = design.names[placement.placed.argmin()]
        message = (
            f"cannot score {design.name}: {unplaced_count} nodes have no position, "
            f"the first being {first_name!r}"
        )
        raise ChipplaceError("; ".join([message, *missing]))

    terms = _compute_terms(placement, resolved_objective, proxy)
    cell_fault = (
        get_site_grid(design).describe_violations(placement) if has_cell_rows(design) else None
    )
    cells_legal = None if cell_fault is None else not cell_fault
    protocol = describe_protocol(design, bool(cells_legal))
    if not placement.own_cells:
        protocol += ", cells from the design"
    return Score(
        **{name: terms.pop(name) for name in _STANDARD_TERMS},
        legal=not legality.violation_message,
        overlaps=legality.overlap_count,
        fault=legality.violation_message,
        protocol=protocol,
        missing=missing,
        cells_legal=cells_legal,
        cell_fault=cell_fault,
        broken={rule: violation.node_names for rule, violation in legality.violations.items()},
        terms={name: float(value) for name, value in terms.items()},
    )


def _compute_terms(
    placement: Placement, objective: Objective, proxy: Proxy | None
) -> dict[str, Any]:
    """Compute the terms of `proxy`, the design's default objective and `objective` on `placement`.

    Where they share a name, the later of the three takes precedence.
    """
    default_objective = resolve_objective(None, placement.design)
    objective_terms = objective.terms(placement)
    if proxy and "proxy" in objective_terms:
        raise ChipplaceError(
            "set the proxy cost's weights with `proxy` or `objective`, not both; "
            f"got proxy={proxy!r} and objective={objective!r:.80}"
        )
    terms: dict[str, Any] = {"tracks": None}
    if not objective_terms.keys() >= set(_PROXY_TERMS):
        terms.update((proxy or Proxy()).terms(placement))
    if default_objective != objective:
        terms.update(default_objective.terms(placement))
    terms.update(objective_terms)
    return terms


def describe_protocol(design: Design, has_legal_cells: bool = False) -> str:
    """Return the protocol label of a score of `design`, such as "flat, cells legal, halo 2".

    `has_legal_cells` is whether the standard cells are legal in their rows.
    """
    labels = ["macros only"]
    if design.soft.any():
        is_flat = (design.kind[design.soft] == Kind.CELL).any()
        labels = ["flat" if is_flat else "clustered"]
        if design.std_cells == "fixed":
            labels.append("cells as given")
        else:
            labels.append("cells legal" if has_legal_cells else "cells may overlap")
    if design.halo:
        labels.append(f"halo {design.halo:g}")
    return ", ".join([*labels, *design.provenance.protocol])
