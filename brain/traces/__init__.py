"""Writing and reading traces."""
