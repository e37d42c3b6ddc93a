"""Kinds of register, a module each. Any module here is found and searched."""
