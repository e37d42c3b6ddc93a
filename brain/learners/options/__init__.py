"""Choosing among described options, for any game whose legal moves change from step to step."""
