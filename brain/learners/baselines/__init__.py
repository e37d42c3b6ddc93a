"""Learners that ignore the percept: the floor that every other one must clear."""
