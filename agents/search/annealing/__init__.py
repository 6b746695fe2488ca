"""Simulated annealing of macro placements.

See Kirkpatrick, Gelatt and Vecchi, "Optimization by Simulated Annealing", Science, 1983.
"""
