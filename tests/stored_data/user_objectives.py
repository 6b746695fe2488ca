"""Objectives of the kinds that users write, whose content hashes v0_2/objective_hashes.json has."""

import chipplace_env as cp


class Height(cp.Objective):
    def __call__(self, placement):
        return placement.centre[:, 1].sum()

    def upper_bound(self, design):
        return 1e9


class DoubledProxy(cp.Proxy):
    def __call__(self, placement):
        return 2 * cp.Proxy.__call__(self, placement)


class NamedProxy(DoubledProxy):
    name = "named"
    merges_nets = True


OBJECTIVES = [Height(), DoubledProxy(density=0.25), NamedProxy()]
