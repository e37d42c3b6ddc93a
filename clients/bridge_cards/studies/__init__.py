"""Measurements: the SIBL paper's experiment, and tricks lost against perfect defence."""
