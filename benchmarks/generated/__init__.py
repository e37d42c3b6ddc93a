"""Experts made from a seed, with every kind of memory that `auto` should find."""
