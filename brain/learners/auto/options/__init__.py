"""Choosing among described options: by a short rule, or by a score for each."""
