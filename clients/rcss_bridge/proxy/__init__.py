"""A proxy between unmodified players and their server, which records what it overhears."""
