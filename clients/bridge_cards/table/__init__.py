"""A table of four players: brains, bots, a person, or robots on the network."""
