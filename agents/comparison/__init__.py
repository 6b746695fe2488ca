"""Benchmarking of agents under equal budgets: execution, statistics and reports."""
