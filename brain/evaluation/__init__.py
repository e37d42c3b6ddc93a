"""Folds, replay and measures."""
