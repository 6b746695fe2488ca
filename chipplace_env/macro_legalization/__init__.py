"""Macro legalization: placement grids, orientation selection and feasibility checks."""
