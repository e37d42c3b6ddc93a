"""Small games whose experts see things."""
