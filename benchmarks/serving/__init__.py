"""The server's speed beside its rivals, and the long proofs of its reliability."""
