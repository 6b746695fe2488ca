"""An objective's capabilities and members are those of its own cost, never of its parent's."""

import pickle

import numpy as np
import pytest

import chipplace_env as cp

BUILTIN_CLASSES = [cp.Wirelength, cp.Proxy, cp.Timing, cp.Tracks]


class ConstantCostMixin:
    def __call__(self, placement):
        return 7.0

    def terms(self, placement):
        return {"constant": 7.0}


class UserIncremental(cp.Incremental):
    pass


class UserProxy(cp.Proxy):
    name = "mine"
    incremental = UserIncremental

    def cost_and_terms(self, placement):
        return super().cost_and_terms(placement)


class ConstantUserProxy(ConstantCostMixin, UserProxy):
    pass


@pytest.fixture
def placement():
    return cp.generators.planted(4, seed=0).placement()


def get_flags(objective):
    """Return the three boolean fast paths of `objective`, checking that its record agrees."""
    flags = (objective.is_wirelength, objective.led_by_wires, objective.merges_nets)
    record = objective.capabilities
    assert (record.is_wirelength, record.is_wirelength_driven, record.can_merge_nets) == flags
    return flags


@pytest.mark.parametrize(
    ("objective", "expected_flags", "incremental_name"),
    [
        (cp.Wirelength(), (True, True, True), "IncrementalWirelength"),
        (cp.Proxy(), (False, True, True), "IncrementalProxy"),
        (cp.Proxy(wirelength=0), (False, False, True), "IncrementalProxy"),
        (cp.Timing(), (False, True, True), "IncrementalTiming"),
        (cp.Timing(wirelength=0), (False, False, True), "IncrementalTiming"),
        (cp.Tracks(), (False, True, False), "Incremental"),
    ],
)
def test_builtin_objective_has_its_fast_paths(objective, expected_flags, incremental_name):
    assert get_flags(objective) == expected_flags
    assert objective.capabilities.incremental_class.__name__ == incremental_name


@pytest.mark.parametrize("parent", BUILTIN_CLASSES)
@pytest.mark.parametrize("method_name", ["__call__", "terms"])
def test_new_cost_has_default_fast_paths(parent, method_name, placement):
    namespace = {method_name: vars(ConstantCostMixin)[method_name]}
    subclass = type("NewCost", (parent,), namespace)
    objective = subclass()
    record = objective.capabilities
    assert get_flags(objective) == (False, False, False)
    assert subclass.incremental is objective.incremental is cp.Incremental
    assert record.incremental_class is cp.Incremental
    design = placement.design
    assert objective.guide(design) is record.create_net_weighting(design) is None
    assert objective.surcharges(placement, None) is None
    assert record.compute_net_weight_increments(placement, None) is None
    assert objective.reordering(design, np.arange(4)) is None
    assert record.create_reordering_cost(design, np.arange(4)) is None
    assert record.penalizes_density == (parent is cp.Proxy)
    assert record.uses_timing_inputs == (parent is cp.Timing)
    assert subclass.name == objective.name == record.label == "newcost"
    assert not {"name", "incremental", "cost_and_terms"} & vars(subclass).keys()


@pytest.mark.parametrize("parent", BUILTIN_CLASSES)
def test_cost_and_terms_returns_cost_of_mixin(parent, placement):
    objective = type("NewCost", (ConstantCostMixin, parent), {})()
    expected = (7.0, {"constant": 7.0})
    assert objective.cost_and_terms(placement) == expected
    assert objective.capabilities.compute_cost_and_terms(placement) == expected


def test_subclass_with_same_cost_keeps_fast_paths():
    class BoundedWirelength(cp.Wirelength):
        def upper_bound(self, design):
            return 1e9

    assert get_flags(BoundedWirelength()) == (True, True, True)
    assert BoundedWirelength().capabilities.incremental_class is cp.Wirelength.incremental


def test_new_cost_can_declare_fast_paths_again():
    class LoggedWirelength(cp.Wirelength):
        incremental = cp.Wirelength.incremental

        def __call__(self, placement):
            return super().__call__(placement)

        @property
        def led_by_wires(self):
            return super().led_by_wires

    objective = LoggedWirelength()
    objective.merges_nets = True
    assert get_flags(objective) == (False, True, True)
    assert objective.capabilities.incremental_class is cp.Wirelength.incremental


def test_record_omits_fast_paths_of_user_defined_parent(placement):
    assert UserProxy().capabilities.incremental_class is UserIncremental
    assert UserProxy().capabilities.label == "mine"
    problem = cp.Problem(placement.design, objective=ConstantUserProxy())
    for record in (problem.capabilities, pickle.loads(pickle.dumps(problem)).capabilities):
        assert record.incremental_class is cp.Incremental
        assert record.label == "constantuserproxy"
        assert record.compute_cost_and_terms(placement) == (7.0, {"constant": 7.0})
