"""Kinds of derived feature, a module each. Any module here is found and searched."""
