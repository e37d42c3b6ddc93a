"""Conditions and decision trees, shared by `auto` and by the fitting of parameters."""
