"""Matches that we stage: who plays, where, and what a series of them shows."""
