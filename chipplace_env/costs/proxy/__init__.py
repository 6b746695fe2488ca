"""AlphaChip's proxy cost: a weighted sum of wirelength, density and congestion.

Mirhoseini et al., "A graph placement methodology for fast chip design", Nature, 2021.
"""
