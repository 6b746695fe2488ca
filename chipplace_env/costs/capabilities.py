"""The record of what an objective supports, which is all that the library reads about one."""

from collections.abc import Callable
from typing import NamedTuple

from ..core.design import Design, Placement
from ..core.geometry import Array
from ..core.hpwl import Nets
from ..placers.net_weighting import NetWeighting
from .incremental import Incremental, ReorderingCost


class Capabilities(NamedTuple):
    """The properties and fast paths that are valid for one objective's cost.

    `Objective.capabilities` builds it from the members of Objective in parentheses.

    Attributes:
        label: the objective's name in results and tables (`name`).
        penalizes_density: whether overlapping cells increase the cost (`charges_crowding`).
        uses_timing_inputs: whether the cost depends on timing files (`uses_timing_inputs`).
        is_wirelength: whether the cost equals the weighted HPWL (`is_wirelength`).
        is_wirelength_driven: whether a placement with short nets has a low cost (`led_by_wires`).
        can_merge_nets: whether nets with the same pins may be merged (`merges_nets`).
        incremental_class: the evaluator of a search's moves (`incremental`).
        compute_cost_and_terms: evaluates a placement (`cost_and_terms`).
        create_net_weighting: returns the net weighting for cell placement, or None (`guide`).
        compute_net_weight_increments: weights nets by their location (`surcharges`).
        create_reordering_cost: returns the evaluator of permutations, or None (`reordering`).
    """

    label: str
    penalizes_density: bool
    uses_timing_inputs: bool
    is_wirelength: bool
    is_wirelength_driven: bool
    can_merge_nets: bool
    incremental_class: type[Incremental]
    compute_cost_and_terms: Callable[[Placement], tuple[float, dict[str, float]]]
    create_net_weighting: Callable[[Design], NetWeighting | None]
    compute_net_weight_increments: Callable[[Placement, Nets], Array | None]
    create_reordering_cost: Callable[[Design, Array], ReorderingCost | None]
