"""A small, seeded stand-in for rcssserver that speaks the same protocol."""
