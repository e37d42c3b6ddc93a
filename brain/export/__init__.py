"""A model of `auto` as source code: one walk over its program, and a printer for each language."""
