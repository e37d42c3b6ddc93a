"""The search for memory. Only training imports this package."""
