"""What surrounds play in any game: experts by name, corrections, comparison, the keyboard."""
