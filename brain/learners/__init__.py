"""Learners: one family to a folder, one learner to a module."""
