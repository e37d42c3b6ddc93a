"""What a game talks to, and the loop that plays a world."""
