"""The Objective base class: the cost that defines the reward and that every agent minimizes."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, TypeVar, cast

from ..core.design import Design, Placement
from ..core.geometry import Array
from ..core.hpwl import Nets
from ..placers.net_weighting import NetWeighting
from .capabilities import Capabilities
from .incremental import Incremental, ReorderingCost

Member = TypeVar("Member")


class _DefaultName:
    """A descriptor that returns the name of the class through which it is read, in lower case."""

    def __get__(self, instance: object, owner: type) -> str:
        return owner.__name__.lower()


class Objective(ABC):
    """A cost to minimize. Implement `__call__` and `upper_bound`; the other members are optional.

    Episodes and searches pass placements of `problem.netlist`, whose cells may be clustered: see
    `Design.is_clustered`. Macros may overlap during a search.

    The fast paths are `is_wirelength`, `led_by_wires`, `merges_nets`, `incremental`,
    `cost_and_terms`, `guide`, `surcharges` and `reordering`. Each is valid only for the cost of the
    class that declares it. A subclass that overrides `__call__` or `terms` is a new cost, so its
    `capabilities` have the default of every fast path that it does not declare again.

    Attributes:
        name: the label in results and tables. The default is the class name in lower case.
        charges_crowding: whether the cost penalizes cell density. Only then may an agent position
            clusters itself, and only then are cells spread evenly.
        uses_timing_inputs: whether the cost depends on the design's timing files, so that `compare`
            must repeat a run when they change.
        is_wirelength: whether the cost equals the weighted half-perimeter wirelength (HPWL).
        led_by_wires: whether the cost is wirelength-driven, so that constructing a placement with
            short nets is a reasonable way to minimize it.
        merges_nets: whether nets with the same pins may be merged, which discards their names.
        incremental: the Incremental subclass that evaluates the moves of a search.
    """

    name: ClassVar[str] = cast(str, _DefaultName())
    charges_crowding: ClassVar[bool] = False
    uses_timing_inputs: ClassVar[bool] = False
    is_wirelength: ClassVar[bool] = False
    merges_nets: ClassVar[bool] = False
    incremental: ClassVar[type[Incremental]] = Incremental
    # The inherited fast paths that stay valid although this class redefines the cost.
    _retained_fast_paths: ClassVar[tuple[str, ...]] = ()

    @property
    def capabilities(self) -> Capabilities:
        """The record of the properties and fast paths that are valid for this cost."""
        declares_name = "name" in vars(self) or "name" in vars(type(self))
        return Capabilities(
            label=self.name if declares_name else _get_default(self, type(self), "name"),
            penalizes_density=self.charges_crowding,
            uses_timing_inputs=self.uses_timing_inputs,
            is_wirelength=_resolve_fast_path(self, "is_wirelength"),
            is_wirelength_driven=_resolve_fast_path(self, "led_by_wires"),
            can_merge_nets=_resolve_fast_path(self, "merges_nets"),
            incremental_class=_resolve_fast_path(self, "incremental"),
            compute_cost_and_terms=_resolve_fast_path(self, "cost_and_terms"),
            create_net_weighting=_resolve_fast_path(self, "guide"),
            compute_net_weight_increments=_resolve_fast_path(self, "surcharges"),
            create_reordering_cost=_resolve_fast_path(self, "reordering"),
        )

    @abstractmethod
    def __call__(self, placement: Placement) -> float:
        """Return the cost of the complete `placement`."""

    @abstractmethod
    def upper_bound(self, design: Design) -> float:
        """Return a positive upper bound on the cost of any legal placement of `design`."""

    def terms(self, placement: Placement) -> dict[str, float]:
        """Return the components of the cost of `placement` by name, for scores and reports."""
        return {}

    def cost_and_terms(self, placement: Placement) -> tuple[float, dict[str, float]]:
        """Return the cost and the terms of `placement`. Override it to compute both in one pass."""
        return self(placement), self.terms(placement)

    def check(self, design: Design) -> None:  # noqa: B027 (most objectives support any design)
        """Raise ChipplaceError if the cost is undefined for `design`."""

    def per_length(self, design: Design) -> float:
        """Return the wirelength coefficient: the partial cost per unit of wirelength in `design`.

        A dense reward is minus this coefficient times the wirelength that the step adds.
        """
        return 0.0

    @property
    def led_by_wires(self) -> bool:
        """Whether the cost is wirelength-driven."""
        return False

    def guide(self, design: Design) -> NetWeighting | None:
        """Return the net weighting for placing the cells of the flat `design`.

        The default, None, places them for wirelength alone.
        """
        return None

    def surcharges(self, placement: Placement, nets: Nets) -> Array | None:
        """Compute net weight increments: the cost of each net's location, beyond its length.

        Analytic initial placement shortens the nets with larger increments.

        Args:
            placement: the current node positions.
            nets: the nets to weight.

        Returns:
            (nets,) float64 increments, as fractions of each net's length, or None for no change.
        """
        return None

    def reordering(self, design: Design, order: Array) -> ReorderingCost | None:
        """Return a fast evaluator of permutations of unit macros in one row, or None.

        Args:
            design: a design whose unit macros fill one row.
            order: (macros,) the initial macro in each column.
        """
        return None


def mark_fast_path(member: Member) -> Member:
    """Mark `member`, a value, method or property, as valid only for the cost of its class.

    Reading it through a subclass that is a new cost returns Objective's default, so that the
    attribute agrees with `Objective.capabilities`.
    """
    return cast(Member, _FastPath(member))


class _FastPath:
    """The descriptor that `mark_fast_path` returns for `member`."""

    def __init__(self, member: Any) -> None:
        self.member = member

    def __set_name__(self, declaring_class: type, name: str) -> None:
        self.declaring_class = declaring_class
        self.name = name

    def __get__(self, instance: Objective | None, owner: type) -> Any:
        if _inherits_fast_path(owner, self.declaring_class, self.name):
            return _bind_member(self.member, instance, owner)
        return _get_default(instance, owner, self.name)


def _resolve_fast_path(objective: Objective, name: str) -> Any:
    """Return the fast path `name` of `objective`, or the default if it belongs to another cost.

    This also covers the members of users' classes, which have no `mark_fast_path`.
    """
    cls = type(objective)
    declaring_class = next(base for base in cls.__mro__ if name in vars(base))
    if name in vars(objective) or _inherits_fast_path(cls, declaring_class, name):
        return getattr(objective, name)
    return _get_default(objective, cls, name)


def _inherits_fast_path(cls: type, declaring_class: type, name: str) -> bool:
    """Return whether the fast path `name` of `declaring_class` is valid for the cost of `cls`.

    It is not if a class between the two redefines the cost, unless that class retains `name`, or
    overrides it and can therefore reach the inherited member only through `super()`.
    """
    for base in cls.__mro__[: cls.__mro__.index(declaring_class)]:
        namespace = vars(base)
        redefines_cost = "__call__" in namespace or "terms" in namespace
        is_retained = name in namespace or name in namespace.get("_retained_fast_paths", ())
        if redefines_cost and not is_retained:
            return False
    return True


def _get_default(instance: Objective | None, owner: type, name: str) -> Any:
    """Return Objective's own member `name`, bound to `instance` of the class `owner`."""
    return _bind_member(vars(Objective)[name], instance, owner)


def _bind_member(member: Any, instance: Objective | None, owner: type) -> Any:
    """Return the value of the class attribute `member` for `instance` of the class `owner`."""
    return member.__get__(instance, owner) if hasattr(type(member), "__get__") else member
