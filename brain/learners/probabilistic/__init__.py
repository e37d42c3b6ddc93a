"""Bayesian networks, static and dynamic (Gunaratne 2018, chapters 3, 5 and 6)."""
